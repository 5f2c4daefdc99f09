//! The tree models on public data.

use crate::study::{figure, table};
use crate::support::{Background, Scratch};
use std::process::Command;

/// Runs a command, and prints the most kilobytes that it held.
const PEAK_MEMORY: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

#[test]
#[ignore = "needs the public data"]
fn boosted_trees_comes_within_two_points_of_the_reference_on_hmdad() {
    let study = format!(
        "seed = 1
        target = {}
        similarity = [{}]
        validation = {{ scheme = 'leave-one-out' }}
        model = [{{ kind = 'boosted-trees' }}]",
        table(
            "hmdad/microbe_disease.tsv",
            "between = ['microbe', 'disease']"
        ),
        table("hmdad/disease_symptom.tsv", "of = 'disease'"),
    );
    let summary = Scratch::new().run("out", &study);
    // The means of two seeds of the scikit-learn statement.
    for (metric, reference) in [
        ("auc", 0.8535),
        ("auc_local_mean", 0.689),
        ("auc_warm", 0.8595),
    ] {
        let got = figure(&summary, "boosted-trees", metric);
        assert!((got - reference).abs() <= 0.02, "{metric} is {got}");
    }
}

#[test]
#[ignore = "needs the public data and Python"]
fn two_folds_of_boosted_trees_on_sider_fit_in_two_gigabytes_at_once() {
    // Later trees reuse the memory of the first.
    let study = format!(
        "seed = 1
        target = {}
        validation = {{ scheme = 'k-fold', k = 5, limit = 2 }}
        model = [{{ kind = 'boosted-trees', trees = 2 }}]",
        table("sider/drug_side_effect.tsv", "between = ['drug', 'effect']"),
    );
    let scratch = Scratch::new();
    scratch.write("study.toml", study);
    let run = scratch.command("run study.toml --out out --jobs 2");
    let mut measured = Command::new("python3");
    measured
        .args(["-c", PEAK_MEMORY])
        .arg(run.get_program())
        .args(run.get_args());
    let ended = Background::start(measured.current_dir(scratch.path("")))
        .wait()
        .expect(0);
    let kilobytes: u64 = ended.stdout.trim().parse().unwrap();
    assert!(kilobytes < 2_000_000, "{kilobytes} kB");
}

/// On the first two of five folds, as the prototype's AUC and AUPR were measured. `imc` and `bpnn`
/// are left out: they are far behind, and slow.
fn stacked_leads(data: &str, prototype: [f64; 2]) {
    let rivals = [
        "degree",
        "katz",
        "lrls",
        "link-propagation",
        "bi-random-walk",
        "kron-rls",
        "nrlmf",
        "bipartite-network",
        "boosted-trees",
    ];
    let models: String = rivals
        .map(|kind| format!("{{ kind = '{kind}' }}, "))
        .concat();
    let study = format!(
        "seed = 1
        {data}
        validation = {{ scheme = 'k-fold', k = 5, limit = 2 }}
        model = [{models}{{ kind = 'stacked' }}]"
    );
    let summary = Scratch::new().run("out", &study);
    for metric in ["auc", "aupr", "auc_warm"] {
        let own = figure(&summary, "stacked", metric);
        for rival in rivals {
            let other = figure(&summary, rival, metric);
            assert!(own > other, "{metric} is {own}, and {other} for {rival}");
        }
    }
    for (metric, least) in ["auc", "aupr"].into_iter().zip(prototype) {
        let own = figure(&summary, "stacked", metric);
        assert!(own > least, "{metric} is {own}");
    }
}

fn lncrna_data(set: &str) -> String {
    let relation = |rows: &str, columns: &str| {
        let between = format!("between = ['{rows}', '{columns}']");
        table(&format!("{set}/{rows}_{columns}.tsv"), &between)
    };
    format!(
        "target = {}
        links = [{}, {}]
        similarity = [{}]",
        relation("lncrna", "disease"),
        relation("mirna", "disease"),
        relation("lncrna", "mirna"),
        table(&format!("{set}/disease_semantic.tsv"), "of = 'disease'"),
    )
}

#[test]
#[ignore = "needs the public data"]
fn stacked_leads_on_lncrna_fu() {
    stacked_leads(&lncrna_data("lncrna_fu"), [0.990, 0.653]);
}

#[test]
#[ignore = "needs the public data"]
fn stacked_leads_on_lncrna_zhou() {
    stacked_leads(&lncrna_data("lncrna_zhou"), [0.959, 0.302]);
}

#[test]
#[ignore = "needs the public data"]
fn stacked_leads_on_hmdd2() {
    let data = format!(
        "target = {}
        similarity = [{}, {}]",
        table("hmdd2/mirna_disease.tsv", "between = ['mirna', 'disease']"),
        table("hmdd2/mirna_functional.tsv", "of = 'mirna'"),
        table("hmdd2/disease_semantic.tsv", "of = 'disease'"),
    );
    stacked_leads(&data, [0.932, 0.211]);
}
