use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=linkfold.proto");
    let mut compiler = protox::Compiler::new(["."])?;
    compiler
        .include_source_info(true)
        .open_file("linkfold.proto")?;
    let descriptors = PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin");
    fs::write(descriptors, compiler.encode_file_descriptor_set())?;

    let mut builder = tonic_prost_build::configure().bytes(".").btree_map(".");
    for subject in ["Cluster", "Worker", "Run", "Model", "Fold"] {
        builder = builder.message_attribute(
            format!(".linkfold.v1.{subject}Status"),
            "#[derive(serde::Serialize)]",
        );
    }
    builder
        .field_attribute(
            ".linkfold.v1.RunStatus.state",
            r#"#[serde(serialize_with = "crate::state_in_words")]"#,
        )
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
