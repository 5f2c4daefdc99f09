//! The page in Chromium.

use crate::names::{AWKWARD, awkward_run};
use crate::support::*;
use linkfold_study::Goal;
use serde_json::{Value, json};
use std::{fs, process::Command};

/// What `page_probe.js` finds in the page, in a window of this width.
fn probe(written: &Written, width: u32) -> Value {
    let folder = written.folder.path();
    let script = format!("<head><script>{}</script>", include_str!("page_probe.js"));
    let page = written.read("report.html").replacen("<head>", &script, 1);
    fs::write(folder.join("probed.html"), page).unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"])
        // No name resolves, so the browser's own background requests go nowhere either.
        .args([
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ])
        .arg("--virtual-time-budget=5000")
        .arg(format!("--window-size={width},900"))
        .arg(format!(
            "--user-data-dir={}",
            folder.join("profile").display()
        ))
        .arg(folder.join("probed.html"))
        .output()
        .expect("this suite needs chromium");
    let dom = String::from_utf8(output.stdout).unwrap();
    let found = dom
        .split_once("<script type=\"application/json\">")
        .map(|parts| parts.1);
    let found = found.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let found: Value = serde_json::from_str(found.split("</script>").next().unwrap()).unwrap();
    for fault in ["errors", "requests", "overlapping", "clipped", "missorted"] {
        assert_eq!(found[fault], json!([]), "{fault}");
    }
    assert_eq!(
        [&found["scripts"], &found["scrollsSideways"]],
        [&json!(2), &json!(false)]
    );
    found
}

#[test]
#[ignore = "needs Chromium"]
fn with_2_and_12_models_nothing_overlaps_or_loads_and_tables_sort() {
    let long = "WWW-MMM graph autoencoder with attention and a gated classifier (our rerun)";
    let twelve = json!([
        {"kind": "lrls", "name": long, "sweep": {"eta": [0.1, 1, 10], "weight": [0.2, 0.8]}},
        {"kind": "katz", "tune": {"beta": [0.01, 0.1]}},
        "kron-rls", "link-propagation", "bi-random-walk", "bipartite-network",
    ]);
    for (models, goal, width) in [
        (json!(["katz"]), Goal::Evaluate, 520),
        (twelve, Goal::Audit, 1280),
    ] {
        let mut setup = Setup::new(grouped(), FIVE_FOLDS, models);
        setup.goal = goal;
        let found = probe(&Written::new(&setup.run()), width);
        assert!(
            number(&found["labels"]) > 80.0 && number(&found["sorted"]) > 40.0,
            "{found}"
        );
        assert_eq!(found["filtered"], 1);
        // No two curves differ by colour alone within the palette, or not at all.
        assert_eq!(found["curveStyles"], setup.models.len());
    }
}

#[test]
#[ignore = "needs Chromium"]
fn awkward_names_are_shown_as_they_were_typed() {
    for goal in [Goal::Evaluate, prediction_of(2)] {
        let found = probe(&Written::new(&awkward_run(goal)), 1280);
        for [name, ..] in &AWKWARD[..3] {
            assert!(
                found["cells"].as_array().unwrap().contains(&json!(name)),
                "{name}"
            );
        }
    }
}
