//! The manual says what the binary does.

use crate::support::{Background, Scratch, model, repository};
use std::{env, fs, path::Path, process::Command};

fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap()
}

#[test]
fn the_page_of_models_ends_with_what_the_registry_lists() {
    let listed = Scratch::new().linkfold("models --markdown").expect(0);
    assert!(
        page("docs/models.md").ends_with(&listed.stdout),
        "replace the end of docs/models.md with `linkfold models --markdown`"
    );
}

#[test]
fn the_commands_of_the_tutorial_run_as_written() {
    let tutorial = page("docs/tutorial.md");
    let blocks = tutorial.split("```sh\n").skip(1);
    let script = String::from_iter(blocks.map(|block| block.split("```").next().unwrap()));
    let binaries = Path::new(env!("CARGO_BIN_EXE_linkfold")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let scratch = Scratch::new();
    let mut shell = Command::new("sh");
    shell.args(["-ec", &script]).env("PATH", path);
    Background::start(shell.current_dir(scratch.path("")))
        .wait()
        .expect(0);
    let summary = scratch.summary("demo/out");
    assert!(model(&summary, "stacked")["auc"].as_f64() > model(&summary, "degree")["auc"].as_f64());
    assert!(scratch.path("demo/candidates/predictions.tsv").exists());
}

#[test]
fn both_pipelines_find_the_structure_that_is_planted_in_the_example() {
    let scratch = Scratch::new();
    let study = repository().join("examples/study.toml");
    scratch
        .linkfold(&format!("run {study:?} --out out"))
        .expect(0);
    let summary = scratch.summary("out");
    let auc = |name| model(&summary, name)["auc"].as_f64().unwrap();
    for name in ["ldagm", "boosted-trees"] {
        assert!(auc(name) > auc("degree") + 0.05, "{name}: {}", auc(name));
    }
}

#[test]
fn completions_name_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Scratch::new().linkfold(&format!("completions {shell}"));
        script.expect(0).says("predict").says("slurm");
    }
}
