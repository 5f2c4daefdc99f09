//! Drives the scheduler through seeded schedules of crashes, restarts, delays, duplicates and
//! partitions, with a model of the disk and of the workers around it.

mod coordinator;
mod study;
mod worker;

use coordinator::Coordinator;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::{collections::BTreeMap, time::Duration};
use worker::Worker;

const SCHEDULES: u64 = 10_000;
const LEASE_TIME: Duration = Duration::from_secs(8);
/// Once faults stop, every run must end within this many rounds.
const CALM_ROUNDS: usize = 500;

/// How often each kind of thing has happened, over all schedules.
type Seen = BTreeMap<&'static str, u64>;

struct World<'a> {
    rng: ChaCha8Rng,
    coordinator: Coordinator<'a>,
    workers: Vec<Worker>,
}

impl World<'_> {
    fn step(&mut self) {
        let (rng, coordinator) = (&mut self.rng, &mut self.coordinator);
        let nth = rng.random_range(0..self.workers.len());
        let worker = &mut self.workers[nth];
        match rng.random_range(0..200) {
            0..45 => worker.receive(coordinator),
            45..90 => worker.compute(coordinator, rng),
            90..135 => drop(worker.transmit(coordinator)),
            135..150 => coordinator.commit(rng.random_range(1..20)),
            150..165 => worker.connect(coordinator),
            165..185 => self.pass_a_second(),
            185..188 => worker.repeat_reports(coordinator),
            188..191 => worker.partition(coordinator),
            191..194 => worker.lose_connection(coordinator, rng.random()),
            194..196 => worker.die(coordinator, rng.random()),
            196 => worker.leave(coordinator, rng.random()),
            197 => coordinator.resubmit(),
            _ => coordinator.restart(),
        }
    }

    fn pass_a_second(&mut self) {
        for worker in &self.workers {
            worker.beat(&mut self.coordinator);
        }
        self.coordinator.tick();
    }

    fn calm_round(&mut self) {
        for worker in &mut self.workers {
            worker.is_partitioned = false;
            worker.connect(&mut self.coordinator);
            while worker.has_mail(&self.coordinator) {
                worker.receive(&mut self.coordinator);
            }
            worker.compute(&mut self.coordinator, &mut self.rng);
            while worker.transmit(&mut self.coordinator) {}
        }
        self.coordinator.commit(usize::MAX);
        self.pass_a_second();
    }
}

fn simulate(seed: u64, seen: &mut Seen) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let studies = (0..rng.random_range(1..=2)).map(|_| study::draw(&mut rng));
    let coordinator = Coordinator::start(studies.collect(), seen);
    // The first worker offers the program, so that every run can end.
    let workers = (0..rng.random_range(1..=4)).map(|nth| Worker::draw(&mut rng, nth == 0));
    let mut world = World {
        workers: workers.collect(),
        coordinator,
        rng,
    };
    for _ in 0..world.rng.random_range(0..500) {
        world.step();
    }
    let mut rounds = 0;
    while !world.coordinator.has_finished() {
        world.calm_round();
        rounds += 1;
        assert!(rounds < CALM_ROUNDS, "a run hangs");
    }
}

#[test]
fn every_task_counts_exactly_once_and_no_schedule_hangs() {
    let mut seen = Seen::new();
    for seed in 0..SCHEDULES {
        let simulation = std::panic::AssertUnwindSafe(|| simulate(seed, &mut seen));
        assert!(std::panic::catch_unwind(simulation).is_ok(), "seed {seed}");
    }
    println!("{seen:#?}");
    let kinds = [
        "batch",
        "choice",
        "death",
        "duplicate result",
        "expired lease",
        "partition",
        "restart",
        "result lost before its commit",
        "revoked lease",
        "set aside",
    ];
    for kind in kinds {
        assert!(seen.get(kind) > Some(&1000), "too few of: {kind}");
    }
}
