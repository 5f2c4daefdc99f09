//! One coordinator on loopback, with 1,000 workers and 1,000,000 tasks, and then a 200 MB data set.
//! Linux only: `cargo bench --bench scale`.

#[path = "../tests/support/mod.rs"]
pub mod support;

use linkfold_coordinator::{Proposal, remote};
use linkfold_proto::Access;
use linkfold_study::synthetic::Network;
use linkfold_study::{About, Goal, Job, Plan, Scheme, Validation};
use linkfold_worker::{Resources, Source, Worker};
use rustix::process::{Resource, getrlimit, setpriority_process, setrlimit};
use serde_json::Value;
use std::time::{Duration, Instant};
use std::{fs, future::pending, path::PathBuf, sync::Arc, thread};
use support::{Background, Scratch, eventually};
use tokio::runtime::Runtime;

const WORKERS: usize = 1000;
const TASKS: u32 = 1_000_000;
const FOLDS: u32 = 20;
/// Their similarity takes 8 × 5,000² bytes.
const DISEASES: usize = 5000;

fn main() {
    many_workers();
    large_dataset();
}

fn many_workers() {
    let cluster = Cluster::start();
    let started = Instant::now();
    start_workers(cluster.access_file());
    eventually("all workers have joined", || {
        (cluster.status()["workers"].as_array()?.len() == WORKERS).then_some(())
    });
    println!("{WORKERS} workers joined in {:.2?}", started.elapsed());

    let (started, mut answers) = (Instant::now(), Vec::new());
    cluster.submit(Network::TINY, FOLDS, TASKS / FOLDS);
    loop {
        let asked = Instant::now();
        let output = cluster.status_output();
        answers.push(asked.elapsed());
        let status: Value = serde_json::from_slice(&output).unwrap();
        if status["runs"][0]["state"] != "running" {
            assert_eq!(status["runs"][0]["done"], TASKS);
            assert_eq!(status["workers"].as_array().unwrap().len(), WORKERS);
            break;
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    answers.sort();
    println!(
        "{TASKS} tasks in {seconds:.2} s, or {:.0} a second",
        f64::from(TASKS) / seconds
    );
    let (median, slowest) = (answers[answers.len() / 2], answers[answers.len() - 1]);
    let calls = answers.len();
    println!(
        "`linkfold status` meanwhile, {calls} times: median {median:.1?}, slowest {slowest:.1?}"
    );
    println!(
        "the coordinator's peak memory: {}",
        peak_memory(&cluster.coordinator)
    );
}

/// Real workers with a connection and a slot each, but in one process. They stand for other
/// machines, so they give way to the coordinator.
fn start_workers(access_file: PathBuf) {
    let mut descriptors = getrlimit(Resource::Nofile);
    descriptors.current = descriptors.maximum;
    setrlimit(Resource::Nofile, descriptors).unwrap();
    let worker = move |number| Worker {
        name: format!("worker-{number}"),
        source: Source::File(access_file.clone()),
        resources: Resources {
            slots: 1,
            memory: u64::MAX,
            programs: Default::default(),
            gpus: Vec::new(),
        },
        cache: None,
        give_up_after: Duration::from_secs(60),
        grace: Duration::ZERO,
    };
    thread::spawn(move || {
        setpriority_process(None, 19).unwrap();
        let runtime = Runtime::new().unwrap();
        for number in 0..WORKERS {
            runtime.spawn(worker(number).work(pending()));
        }
        runtime.block_on(pending::<()>());
    });
}

fn large_dataset() {
    let cluster = Cluster::start();
    let network = Network {
        counts: [24, DISEASES, 8],
        ..Network::TINY
    };
    cluster.submit(network, 2, 1);
    let started = Instant::now();
    let worker = cluster
        .scratch
        .spawn("worker --access state/access.json --jobs 1");
    (cluster.scratch.linkfold("watch --access state/access.json")).expect(0);
    let (megabytes, took) = (8 * DISEASES * DISEASES / 1_000_000, started.elapsed());
    println!("a new worker fetched {megabytes} MB and did two folds in {took:.2?}");
    let [coordinator, worker] = [&cluster.coordinator, &worker].map(peak_memory);
    println!("peak memory: coordinator {coordinator}, worker {worker}");
}

struct Cluster {
    coordinator: Background,
    scratch: Scratch,
}

impl Cluster {
    fn start() -> Self {
        let scratch = Scratch::new();
        let coordinator = scratch.spawn("coordinator --state state");
        eventually("it is ready", || coordinator.stderr().find("ready"));
        Self {
            coordinator,
            scratch,
        }
    }

    fn access_file(&self) -> PathBuf {
        self.scratch.path("state/access.json")
    }

    fn status_output(&self) -> Vec<u8> {
        let mut command = self
            .scratch
            .command("status --access state/access.json --json");
        command.output().unwrap().stdout
    }

    fn status(&self) -> Value {
        serde_json::from_slice(&self.status_output()).unwrap()
    }

    /// A study of the `degree` baseline alone.
    fn submit(&self, network: Network, k: u32, repeats: u32) {
        let dataset = network.generate(1);
        let validation = Validation {
            scheme: Scheme::KFold { k },
            repeats,
            limit: None,
            leaky_similarities: false,
        };
        let models = linkfold_models::expand(&[]).unwrap();
        let job = Job {
            plan: Arc::new(Plan::new(&dataset, 1, validation, models, Goal::Evaluate).unwrap()),
            dataset: Arc::new(dataset),
            about: About::default(),
        };
        let proposal = Proposal::new("scale".into(), job, linkfold_models::fingerprint());
        Runtime::new().unwrap().block_on(async {
            let client = Access::read(&self.access_file()).unwrap().connect().await;
            remote::submit(&mut client.unwrap(), proposal)
                .await
                .unwrap();
        });
    }
}

fn peak_memory(process: &Background) -> String {
    let status = fs::read_to_string(format!("/proc/{}/status", process.child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes: u64 = peak
        .unwrap()
        .trim_matches([' ', '\t', 'k', 'B'])
        .parse()
        .unwrap();
    format!("{} MB", kibibytes * 1024 / 1_000_000)
}
