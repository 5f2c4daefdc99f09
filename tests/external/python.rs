//! The Python package, and the examples that use it.

use crate::study;
use crate::support::{Background, Ended, Scratch, eventually, model, repository, shared};
use std::process::Command;

fn with_package(mut command: Command) -> Background {
    Background::start(command.env("PYTHONPATH", repository().join("python")))
}

fn example(name: &str) -> String {
    let path = repository().join("examples/external").join(name);
    std::fs::read_to_string(path).unwrap()
}

const OFFER: &str = "--model 'mine=python3 model.py'";

fn run(scratch: &Scratch, out: &str, program: &str) -> Ended {
    scratch.write("model.py", program);
    with_package(scratch.command(&format!("run study.toml --out {out} {OFFER}"))).wait()
}

fn on_example() -> Scratch {
    let scratch = Scratch::with_example();
    scratch.write("study.toml", study(""));
    scratch
}

fn auc(scratch: &Scratch, out: &str) -> f64 {
    model(&scratch.summary(out), "mine")["auc"]
        .as_f64()
        .unwrap()
}

#[test]
#[ignore = "needs Python and public data"]
fn katz_in_numpy_gives_the_published_auc_locally_and_on_two_remote_workers() {
    let scratch = Scratch::new();
    let links = shared("data/hmdad/microbe_disease.tsv");
    scratch.write(
        "study.toml",
        format!(
            "target = {{ file = {links:?}, between = ['microbe', 'disease'] }}
            validation.scheme = 'leave-one-out'
            model = [{{ kind = 'external', name = 'mine' }}]"
        ),
    );
    run(&scratch, "local", &example("katz.py")).expect(0);
    assert!((auc(&scratch, "local") - 0.8382).abs() < 0.00005);

    let remote = scratch.spawn("run study.toml --out remote --jobs 0 --listen 127.0.0.1:0");
    eventually("the access file is written", || {
        scratch.path("remote/access.json").exists().then_some(())
    });
    let worker = format!("worker --access remote/access.json --jobs 1 {OFFER}");
    let _workers = [(); 2].map(|()| with_package(scratch.command(&worker)));
    remote.wait().expect(0);
    assert!(scratch.bytes("remote") == scratch.bytes("local"));
}

#[test]
#[ignore = "needs Python"]
fn a_model_that_keeps_its_weights_in_a_global_gains_nothing() {
    // Had it kept the links of earlier folds, it would rank the held-out ones first.
    for decorator in ["linkfold.model", "linkfold.model(fork=False)"] {
        let scratch = on_example();
        let program = format!(
            "import linkfold\nweights = 0\n@{decorator}\ndef score(fold):
    global weights
    weights = weights + fold.links
    return weights"
        );
        run(&scratch, "out", &program).expect(0);
        assert_eq!(auc(&scratch, "out"), 0.5);
    }
}

#[test]
#[ignore = "needs Python"]
fn an_exception_fails_the_fold_with_its_traceback() {
    let program = "import linkfold\n@linkfold.model\ndef score(fold):\n    print(0)\n    1 / 0";
    let ended = run(&on_example(), "out", program).expect(1);
    ended.says("line 5").says("ZeroDivisionError");
}

#[test]
#[ignore = "needs Python with SciPy"]
fn sparse_scores_are_taken_and_a_model_does_not_load_pandas() {
    let program = "import linkfold, scipy.sparse, sys\n@linkfold.model\ndef score(fold):
    assert 'pandas' not in sys.modules
    return scipy.sparse.csr_matrix(fold.column_similarity.dot(fold.links.T).T)";
    let scratch = on_example();
    run(&scratch, "out", program).expect(0);
    assert!(auc(&scratch, "out") > 0.6);
}

#[test]
#[ignore = "needs Python"]
fn a_fold_carries_its_parameters_names_side_relations_and_similarities() {
    let scratch = on_example();
    scratch.write("study.toml", study("depth = 3\nlayers = ['a', 'b']"));
    let program = "import linkfold\n@linkfold.model\ndef score(fold):
    assert fold.parameters == {'depth': 3, 'layers': ['a', 'b']}
    assert fold.rows[0] == 'lncrna-0001' and len(fold.entities['mirna']) == 36
    shapes = {side.between: side.links.shape for side in fold.side_relations}
    assert shapes == {('mirna', 'disease'): (36, 48), ('lncrna', 'mirna'): (72, 36)}
    (supplied,) = fold.supplied('disease')
    assert supplied[0, 1] == 0.123
    assert abs(fold.column_similarity - (fold.column_gip + supplied) / 2).max() < 1e-12
    return fold.rng.random(fold.links.shape)";
    for out in ["first", "second"] {
        run(&scratch, out, program).expect(0);
    }
    assert!(scratch.bytes("first") == scratch.bytes("second"));
}

#[test]
#[ignore = "needs Python with scikit-learn"]
fn the_scikit_learn_example_finds_the_planted_structure_and_pandas_reads_its_run() {
    let scratch = on_example();
    run(&scratch, "out", &example("forest.py")).expect(0);
    assert!(auc(&scratch, "out") > 0.7);

    let links = scratch.read("lncrna_disease.tsv").lines().count() - 1;
    let reading = format!(
        "import linkfold
run = linkfold.read_run('out')
ranks = run.ranks[run.ranks.model == 'mine']
assert len(ranks) == {links}
auc = (1 - (ranks['rank'] - 1) / ranks.candidates).mean()
assert abs(auc - run.models.auc['mine']) < 1e-9"
    );
    let mut python = Command::new("python3");
    python.args(["-c", &reading]).current_dir(scratch.path(""));
    with_package(python).wait().expect(0);
}

#[test]
#[ignore = "needs Python with pandas"]
fn pandas_reads_names_that_look_like_other_things_as_text() {
    let scratch = Scratch::new();
    scratch.write("links.csv", "gene,drug\nNA,x\n007,y\n=1+1,x\nnull,y\n");
    let target = "target = { file = 'links.csv', between = ['gene', 'drug'] }";
    scratch.run("out", &format!("{target}\nvalidation.k = 2"));
    let reading = "import linkfold
assert set(linkfold.read_run('out').ranks.row) == {'NA', '007', '=1+1', 'null'}";
    let mut python = Command::new("python3");
    python.args(["-c", reading]).current_dir(scratch.path(""));
    with_package(python).wait().expect(0);
}
