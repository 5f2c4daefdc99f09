//! A job that cannot be done is refused before it takes the time or the memory.

use crate::support::{Background, EXAMPLE_DATA, Scratch};

#[test]
fn the_estimate_does_not_start_a_fold_that_cannot_fit() {
    let scratch = Scratch::new();
    let lines = (0..2000).map(|row| format!("r{row},c{}\n", row % 7));
    scratch.write("links.csv", format!("a,b\n{}", String::from_iter(lines)));
    let target = "target = { file = 'links.csv', between = ['a', 'b'] }";
    scratch.write(
        "study.toml",
        format!("{target}\nmodel = [{{ kind = 'bpnn' }}]"),
    );
    let mut check = scratch.command("check study.toml --estimate");
    let ended = Background::start(check.env("SLURM_MEM_PER_NODE", "32")).wait();
    ended.expect(1).says("`bpnn`").says("limit is 32 MiB");
}

#[test]
fn more_folds_than_can_be_made_are_refused() {
    let scratch = Scratch::with_example();
    let model = "model = [{ kind = 'katz', tune = { beta = [0.1, 1], inner_folds = 100 } }]";
    for (validation, cause) in [
        (
            "scheme = 'new-rows'",
            "`inner_folds`: k = 100 is above the number of rows",
        ),
        ("repeats = 4_000_000_000, limit = 1", "20000000000 folds"),
    ] {
        let study = format!("{EXAMPLE_DATA}validation = {{ {validation} }}\n{model}");
        scratch.write("study.toml", study);
        scratch.linkfold("check study.toml").expect(2).says(cause);
    }
}

#[test]
fn a_closed_stderr_does_not_fail_init() {
    let scratch = Scratch::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = scratch
        .command("init --example demo")
        .stderr(writer)
        .status();
    assert_eq!(status.unwrap().code(), Some(0));
}
