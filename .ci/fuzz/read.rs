//! Reads any bytes as each file of a study, and as the study file. The first byte picks the part.
//!
//! In this folder:
//! `mkdir -p corpus && cargo +nightly fuzz run --fuzz-dir . read corpus seeds -- -max_total_time=300`

#![no_main]

use linkfold_study::Dataset;
use std::{fs, sync::LazyLock};
use tempfile::TempDir;

const FILES: [(&str, &str); 3] = [
    ("links", "drug,disease\na,x\na,y\nb,x\nc,z\nd,y\n"),
    ("drugs", "a\nb\nc\nd\n"),
    ("diseases", "x\ny\nz\n"),
];
const ON_TARGET: &str = "[target]\nfile = 'fuzzed'\nbetween = ['drug', 'disease']\n";
const BESIDE_TARGET: &str = "[target]\nfile = 'links'\nbetween = ['drug', 'disease']\n";
const LISTS: &str = "[entities]\ndrug = 'drugs'\ndisease = 'diseases'\n";
const STUDIES: [[&str; 3]; 10] = [
    [ON_TARGET, "", ""],
    [ON_TARGET, "", LISTS],
    [ON_TARGET, "link_if = '> 0'\nheader = true\n", ""],
    [
        BESIDE_TARGET,
        "[[similarity]]\nof = 'disease'\nfile = 'fuzzed'\n",
        LISTS,
    ],
    [
        BESIDE_TARGET,
        "[[similarity]]\nof = 'disease'\nontology = 'fuzzed'\n",
        "",
    ],
    [
        BESIDE_TARGET,
        "[[links]]\nbetween = ['gene', 'drug']\nfile = 'fuzzed'\n",
        LISTS,
    ],
    [
        BESIDE_TARGET,
        "[validation]\nscheme = 'given'\nfile = 'fuzzed'\n",
        LISTS,
    ],
    [
        BESIDE_TARGET,
        "[validation]\nscheme = 'holdout'\nfile = 'fuzzed'\n",
        LISTS,
    ],
    [BESIDE_TARGET, "[entities]\ndrug = 'fuzzed'\n", ""],
    [BESIDE_TARGET, "[labels]\ndrug = 'fuzzed'\n", ""],
];

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let studies =
        (STUDIES.iter().enumerate()).map(|(nth, parts)| (nth.to_string(), parts.concat()));
    for (name, text) in studies.chain(FILES.map(|(name, text)| (name.into(), text.into()))) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&part, contents)) = data.split_first() else {
        return;
    };
    let (folder, part) = (FOLDER.path(), usize::from(part % 12));
    let fuzzed = folder.join("fuzzed");
    fs::write(&fuzzed, contents).unwrap();
    let study = match part {
        // A study that names a file in another folder could have anything read.
        10 if contents.iter().any(|byte| b"/\\".contains(byte)) => return,
        10 => fuzzed,
        11 => {
            return drop(linkfold_input::draft(
                &[fuzzed, folder.join("drugs")],
                folder,
            ));
        }
        _ => folder.join(part.to_string()),
    };
    // Whatever is accepted must be a data set that a worker accepts too.
    if let Ok(study) = linkfold_input::read_study(&study) {
        Dataset::decode(&study.dataset.encode()).unwrap();
    }
});
