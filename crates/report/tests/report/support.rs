//! Runs a study without a cluster, and reads its report back.

use linkfold_models::{Context, Unwatched, build, expand};
use linkfold_report::Report;
use linkfold_study::synthetic::Network;
use linkfold_study::*;
use ndarray::Array2;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::{fs, path::Path, sync::Arc};
use tempfile::TempDir;

/// Stands in for the users' programs of a study, given the name of one.
pub type Programs<'a> = &'a dyn Fn(&str, &Training, Seed) -> Array2<f64>;

#[derive(Clone)]
pub struct Setup {
    pub dataset: Dataset,
    pub seed: u64,
    pub validation: Validation,
    pub goal: Goal,
    pub models: Vec<PlannedModel>,
    pub about: About,
}

pub const FIVE_FOLDS: Scheme = Scheme::KFold { k: 5 };

/// Clear groups, so that `katz` and `lrls` are far better than `degree`.
pub fn grouped() -> Dataset {
    let network = Network {
        counts: [60, 40, 8],
        within: 0.35,
        between: 0.01,
        ..Network::TINY
    };
    network.generate(1)
}

/// Genes g0, g1, … and diseases d0, d1, …, with nothing but their links.
pub fn bare(shape: (usize, usize), links: impl IntoIterator<Item = (usize, usize)>) -> Dataset {
    let entities = |(type_name, count): (&str, usize)| Entities {
        type_name: type_name.to_owned(),
        names: (0..count)
            .map(|n| format!("{}{n}", &type_name[..1]))
            .collect(),
    };
    Dataset {
        background: Arc::new(Background {
            entities: [("gene", shape.0), ("disease", shape.1)]
                .map(entities)
                .into(),
            side_relations: Vec::new(),
            supplied: Vec::new(),
        }),
        target: Links::new(shape, pairs(links)),
        listed_folds: Vec::new(),
    }
}

pub fn pairs(cells: impl IntoIterator<Item = (usize, usize)>) -> Vec<Pair> {
    Vec::from_iter(
        cells
            .into_iter()
            .map(|(row, column)| Pair::new(row, column)),
    )
}

pub fn prediction_of(top: u32) -> Goal {
    Goal::Predict(Query {
        top,
        only: Vec::new(),
        hide: Vec::new(),
    })
}

pub fn program(name: &str) -> Value {
    json!({"kind": "external", "name": name, "probabilities": true})
}

impl Setup {
    /// Each model is a kind or a `[[model]]` table; `degree` joins them.
    pub fn new(dataset: Dataset, scheme: Scheme, models: Value) -> Self {
        let spec = |model: &Value| {
            let mut table = model.as_object().cloned().unwrap_or_default();
            let kind = table.remove("kind").unwrap_or(model.clone());
            ModelSpec {
                kind: kind.as_str().unwrap().to_owned(),
                name: table.remove("name").map(|n| n.as_str().unwrap().to_owned()),
                tune: table.remove("tune").and_then(|t| t.as_object().cloned()),
                sweep: table.remove("sweep").and_then(|t| t.as_object().cloned()),
                parameters: table,
                line: 1,
            }
        };
        let specs = Vec::from_iter(models.as_array().unwrap().iter().map(spec));
        Self {
            dataset,
            seed: 1,
            validation: Validation {
                scheme,
                repeats: 1,
                limit: None,
                leaky_similarities: false,
            },
            goal: Goal::Evaluate,
            models: expand(&specs).unwrap(),
            about: About::default(),
        }
    }

    pub fn job(&self) -> Job {
        let copy = self.clone();
        let plan = Plan::new(
            &copy.dataset,
            copy.seed,
            copy.validation,
            copy.models,
            copy.goal,
        );
        Job {
            dataset: Arc::new(copy.dataset),
            plan: Arc::new(plan.unwrap()),
            about: copy.about,
        }
    }

    pub fn run(&self) -> Results {
        self.run_with(&|name, _, _| panic!("nothing stands in for {name}"))
    }

    pub fn run_with(&self, programs: Programs) -> Results {
        let job = self.job();
        let evaluator = Evaluator::new(job.dataset.clone(), job.plan.clone());
        let score = |setting: &Setting, training: &Training, seed| match &setting.program {
            Some(name) => Ok(programs(name, training, seed)),
            None => {
                let monitor = &Unwatched(1);
                build(setting)
                    .unwrap()
                    .score(training, &Context { seed, monitor })
            }
        };
        let mut outcomes: Vec<Vec<(u64, Outcome)>> = Vec::new();
        for (series, own) in (0..).zip(&job.plan.series) {
            let merit = |task: TaskId| match outcomes[task.series as usize][task.index as usize].1 {
                Outcome::Inner(merit) => merit,
                _ => unreachable!("a tuned task waits for inner fits"),
            };
            let run = |index| {
                let task = TaskId { series, index };
                let choice = (!own.waits_for.is_empty()).then(|| job.plan.choose(task, merit));
                (index, evaluator.run(task, choice, score).unwrap())
            };
            outcomes.push((0..own.tasks).map(run).collect());
        }
        Results {
            dataset_hash: Hash::of(&job.dataset.encode()),
            fingerprint: Hash::of(b"numerics"),
            job,
            outcomes,
            failures: Vec::new(),
            programs: BTreeMap::new(),
        }
    }
}

pub fn summary(results: &Results) -> Value {
    serde_json::from_str(&Report::new(results).json()).unwrap()
}

#[track_caller]
pub fn model<'a>(summary: &'a Value, name: &str) -> &'a Value {
    let mut models = summary["models"].as_array().unwrap().iter();
    models.find(|model| model["name"] == name).unwrap()
}

/// A model's test against another on one metric, if the summary has it.
pub fn contest<'a>(model: &'a Value, against: &str, metric: &Value) -> Option<&'a Value> {
    let mut all = model["comparisons"].as_array().unwrap().iter();
    all.find(|test| test["against"] == against && test["metric"] == *metric)
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is no number"))
}

#[track_caller]
pub fn assert_near(got: &Value, expected: f64) {
    assert!((number(got) - expected).abs() < 1e-9, "{got} ≠ {expected}");
}

/// Checks that a text has these words, wherever its lines break.
#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    let unwrapped = Vec::from_iter(text.split_whitespace()).join(" ");
    assert!(unwrapped.contains(words), "no {words:?} in:\n{text}");
}

/// A report on disk.
pub struct Written {
    pub folder: TempDir,
    pub text: String,
    pub summary: Value,
}

impl Written {
    pub fn new(results: &Results) -> Self {
        let (report, folder) = (Report::new(results), TempDir::new().unwrap());
        report.write(folder.path()).unwrap();
        Self {
            folder,
            text: report.text(),
            summary: serde_json::from_str(&report.json()).unwrap(),
        }
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// The lines of a CSV or TSV file, each by the titles of its columns.
    #[track_caller]
    pub fn records(&self, name: &str) -> Vec<HashMap<String, String>> {
        let delimiter = if name.ends_with(".tsv") { b'\t' } else { b',' };
        let contents = self.read(name);
        let mut builder = csv::ReaderBuilder::new();
        let mut reader = builder
            .delimiter(delimiter)
            .from_reader(contents.as_bytes());
        reader.deserialize().map(Result::unwrap).collect()
    }

    pub fn files(&self) -> BTreeMap<String, String> {
        files(self.folder.path())
    }
}

/// Every file below a folder, by its path from there.
pub fn files(folder: &Path) -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = files(&entry.path()).into_iter();
            all.extend(inner.map(|(file, contents)| (format!("{name}/{file}"), contents)));
        } else {
            all.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    all
}
