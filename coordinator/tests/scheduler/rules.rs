use crate::{FINGERPRINT, profile};
use linkfold_coordinator::scheduler::{
    Action, Attempt, Profile, Queue, Ranges, Run, RunId, Scheduler, WorkerId,
};
use linkfold_proto::Batch;
use linkfold_study::{Hash, TaskId};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::{collections::BTreeMap, time::Duration};

const LEASE_SECONDS: u64 = 30;

type Grant = (WorkerId, Attempt, Batch);

struct Bench {
    scheduler: Scheduler,
    now: Duration,
    /// Every action but grants.
    others: Vec<Action>,
}

impl Bench {
    fn with_tasks(tasks: u64) -> Self {
        let mut bench = Self {
            scheduler: Scheduler::new(Duration::from_secs(LEASE_SECONDS)),
            now: Duration::ZERO,
            others: Vec::new(),
        };
        bench.add_run(1, tasks, None);
        bench
    }

    fn add_run(&mut self, id: u64, tasks: u64, program: Option<&str>) {
        let program = program.map(String::from);
        let queue = Queue::new(tasks, program, Vec::new(), Ranges::default(), 0.0);
        let run = Run::new(RunId(id), FINGERPRINT, BTreeMap::new(), vec![queue]);
        self.scheduler.add_run(run);
    }

    fn grants(&mut self) -> Vec<Grant> {
        let mut grants = Vec::new();
        for action in self.scheduler.actions() {
            match action {
                Action::Grant(worker, attempt, batch, _) => grants.push((worker, attempt, batch)),
                other => self.others.push(other),
            }
        }
        grants
    }

    fn join_as(&mut self, id: u64, profile: Profile, held: &[Grant]) -> Result<(), String> {
        let held = held.iter().map(|&(_, attempt, batch)| (attempt, batch));
        (self.scheduler).join(WorkerId(id), profile, Attempt(0), held.collect())
    }

    fn join(&mut self, id: u64, slots: u32) -> Vec<Grant> {
        self.join_as(id, profile(id, slots, &[]), &[]).unwrap();
        self.grants()
    }

    fn finish(&mut self, (worker, attempt, batch): Grant, seconds_each: f64) -> Vec<Grant> {
        let seconds = seconds_each * f64::from(batch.count);
        (self.scheduler.delivered(worker, attempt, batch, seconds)).unwrap();
        self.scheduler.stored(batch);
        self.grants()
    }

    fn fail(&mut self, (worker, attempt, batch): Grant, error: &str) -> Vec<Grant> {
        self.scheduler.failed(worker, attempt, batch, error.into());
        self.grants()
    }

    fn pass(&mut self, seconds: u64, heard: &[u64]) -> Vec<Grant> {
        let mut grants = Vec::new();
        for _ in 0..seconds {
            self.now += Duration::from_secs(1);
            self.scheduler.set_time(self.now);
            heard
                .iter()
                .for_each(|&id| self.scheduler.heard(WorkerId(id)));
            self.scheduler.tick();
            grants.extend(self.grants());
        }
        grants
    }

    fn set_aside(&self) -> Vec<u64> {
        let index = |action: &Action| match action {
            Action::SetAside(_, TaskId { index, .. }, _) => Some(*index),
            _ => None,
        };
        self.others.iter().filter_map(index).collect()
    }

    fn has_finished(&self) -> bool {
        self.others.contains(&Action::Finish(RunId(1)))
    }

    fn obstacle(&self, run: u64) -> Option<String> {
        (self.scheduler).obstacle(self.scheduler.run(RunId(run)).unwrap(), 0)
    }
}

fn firsts(grants: &[Grant]) -> Vec<u64> {
    grants.iter().map(|grant| grant.2.first).collect()
}

#[test]
fn a_run_finishes_only_when_its_last_result_is_on_disk() {
    let mut bench = Bench::with_tasks(1);
    let (worker, attempt, batch) = bench.join(1, 1)[0];
    bench.scheduler.delivered(worker, attempt, batch, 1.0);
    assert!(bench.grants().is_empty() && !bench.has_finished());
    bench.scheduler.stored(batch);
    assert!(bench.grants().is_empty() && bench.has_finished());
}

#[test]
fn cheap_tasks_go_out_in_batches_with_one_more_queued() {
    let mut bench = Bench::with_tasks(1_000_000);
    let mut held = bench.join(1, 1);
    assert_eq!(held[0].2.count, 1);
    for _ in 0..10 {
        let oldest = held.remove(0);
        held.extend(bench.finish(oldest, 1e-5));
    }
    assert_eq!(held.len(), 2);
    assert!(held.iter().all(|grant| grant.2.count > 1000), "{held:?}");
}

#[test]
fn long_tasks_go_out_one_to_a_slot() {
    let mut bench = Bench::with_tasks(100);
    let held = bench.join(1, 2);
    let next = bench.finish(held[0], 60.0);
    assert_eq!((held.len(), next.len(), next[0].2.count), (2, 1, 1));
}

#[test]
fn a_few_tasks_spread_over_the_workers() {
    let mut bench = Bench::with_tasks(2);
    for id in [1, 2] {
        bench.join_as(id, profile(id, 8, &[]), &[]).unwrap();
    }
    let grants = bench.grants();
    assert_eq!((grants[0].0, grants[1].0), (WorkerId(1), WorkerId(2)));
}

#[test]
fn a_silent_worker_loses_its_lease_and_a_heard_one_keeps_it() {
    let mut bench = Bench::with_tasks(2);
    bench.join(1, 1);
    bench.join(2, 2);
    assert!(bench.pass(LEASE_SECONDS, &[2]).is_empty());
    let again = bench.pass(1, &[2]);
    assert_eq!((again[0].0, firsts(&again)), (WorkerId(2), vec![0]));
    assert_eq!(bench.others, [Action::Disconnect(WorkerId(1))]);
}

#[test]
fn the_coordinators_own_pause_costs_no_worker_its_lease() {
    let mut bench = Bench::with_tasks(1);
    bench.join(1, 1);
    bench.now += Duration::from_secs(3600);
    bench.pass(2, &[]);
    assert_eq!(bench.others, []);
}

#[test]
fn a_worker_that_comes_back_keeps_its_lease_however_often() {
    let mut bench = Bench::with_tasks(1);
    let held = bench.join(1, 1);
    for connection in 2..20 {
        bench.scheduler.lost(WorkerId(connection - 1));
        bench
            .join_as(connection, profile(1, 1, &[]), &held)
            .unwrap();
        assert!(bench.grants().is_empty());
    }
    assert_eq!(bench.others, []);
}

#[test]
fn after_a_restart_a_task_stays_with_the_worker_that_had_begun_it() {
    let begun = Bench::with_tasks(1).join(1, 1);
    let mut restarted = Bench::with_tasks(1);
    let (early, attempt, _) = restarted.join(2, 1)[0];
    restarted.join_as(1, profile(1, 1, &[]), &begun).unwrap();
    assert!(restarted.grants().is_empty());
    assert_eq!(restarted.others, [Action::Revoke(early, attempt)]);
}

#[test]
fn workers_that_leave_in_good_order_count_against_no_task() {
    let mut bench = Bench::with_tasks(1);
    for id in 1..20 {
        assert_eq!(firsts(&bench.join(id, 1)), [0]);
        bench.scheduler.leaving(WorkerId(id));
        bench.scheduler.lost(WorkerId(id));
    }
}

#[test]
fn only_the_task_that_kills_its_workers_is_set_aside() {
    const KILLER: u64 = 3;
    let mut bench = Bench::with_tasks(16);
    let mut workers = 0;
    while !bench.has_finished() {
        workers += 1;
        let mut held = bench.join(workers, 16);
        while !held.is_empty() && !firsts(&held).contains(&KILLER) {
            let oldest = held.remove(0);
            held.extend(bench.finish(oldest, 60.0));
        }
        bench.scheduler.lost(WorkerId(workers));
        bench.grants();
    }
    assert_eq!(bench.set_aside(), [KILLER]);
    assert!((5..=11).contains(&workers), "{workers}");
}

#[test]
fn no_task_is_blamed_where_a_third_of_all_attempts_are_pre_empted() {
    let complete = |seed: &u64| {
        let (mut bench, mut rng) = (Bench::with_tasks(1000), ChaCha8Rng::seed_from_u64(*seed));
        for id in (1..).take(10_000) {
            let mut held = bench.join(id, 1);
            while !held.is_empty() && rng.random_range(0..3) > 0 {
                held = bench.finish(held[0], 600.0);
            }
            if bench.has_finished() {
                break;
            }
            bench.scheduler.lost(WorkerId(id));
        }
        bench.has_finished() && bench.set_aside().is_empty()
    };
    // Five losses in a row befall about four tasks of each run, and would spoil 98% of them.
    let complete = (0..40).filter(complete).count();
    assert!(complete >= 32, "{complete}");
}

#[test]
fn a_task_is_set_aside_when_it_fails_the_same_way_twice() {
    let mut bench = Bench::with_tasks(1);
    let first = bench.join(1, 1)[0];
    let second = bench.fail(first, "NaN")[0];
    assert!(bench.fail(first, "NaN").is_empty(), "a repeated report");
    assert_eq!(bench.others, []);
    bench.fail(second, "NaN");
    assert!(bench.set_aside() == [0] && bench.has_finished());
}

#[test]
fn a_failed_task_goes_to_another_worker() {
    let mut bench = Bench::with_tasks(2);
    let (broken, sound) = (bench.join(1, 1)[0], bench.join(2, 1)[0]);
    assert!(bench.fail(broken, "no space in /tmp").is_empty());
    let again = bench.finish(sound, 60.0);
    assert_eq!((again[0].0, firsts(&again)), (WorkerId(2), vec![0]));
}

#[test]
fn a_model_that_always_fails_is_not_tried_on_a_million_folds() {
    let mut bench = Bench::with_tasks(1_000_000);
    let (mut held, mut tries) = (bench.join(1, 1), 0);
    while let Some(grant) = held.pop() {
        tries += 1;
        held.extend(bench.fail(grant, "NaN"));
    }
    assert!(bench.has_finished() && tries == 2000, "{tries}");
}

#[test]
fn an_idle_slot_doubles_a_straggler_and_the_loser_is_withdrawn() {
    let mut bench = Bench::with_tasks(2);
    let (slow, quick) = (bench.join(1, 1)[0], bench.join(2, 1)[0]);
    bench.finish(quick, 10.0);
    assert!(bench.pass(15, &[1, 2]).is_empty());
    let double = bench.pass(15, &[1, 2]);
    assert_eq!((double[0].0, firsts(&double)), (WorkerId(2), vec![0]));
    bench.finish(double[0], 10.0);
    bench.pass(1, &[1, 2]);
    assert!(bench.others.contains(&Action::Revoke(slow.0, slow.1)));
}

#[test]
fn a_small_run_waits_for_one_fold_of_a_large_one() {
    let mut bench = Bench::with_tasks(2697);
    let first = bench.join(1, 1)[0];
    let second = bench.finish(first, 60.0)[0];
    bench.add_run(2, 450, None);
    let (mut held, mut small_tasks) = (bench.finish(second, 60.0), 0);
    while held[0].2.run == 2 {
        let oldest = held.remove(0);
        small_tasks += oldest.2.count;
        held.extend(bench.finish(oldest, 0.001));
    }
    assert_eq!(small_tasks, 450);
}

#[test]
fn two_long_runs_get_equal_time_whatever_their_tasks_cost() {
    let mut bench = Bench::with_tasks(10_000);
    bench.add_run(2, 10_000, None);
    let (mut held, mut seconds) = (bench.join(1, 4), [0.0_f64; 2]);
    for _ in 0..1000 {
        let oldest = held.remove(0);
        let (run, cost) = (oldest.2.run as usize - 1, [50.0, 5.0]);
        seconds[run] += cost[run];
        held.extend(bench.finish(oldest, cost[run]));
    }
    assert!((seconds[0] / seconds[1] - 1.0).abs() < 0.1, "{seconds:?}");
}

#[test]
fn a_program_goes_only_to_workers_that_offer_the_version_of_its_first_result() {
    let mut bench = Bench::with_tasks(1);
    bench.add_run(2, 9, Some("mine"));
    assert_eq!(bench.join(1, 8).len(), 1);
    assert!(bench.obstacle(2).unwrap().contains("--model mine=COMMAND"));

    bench
        .join_as(2, profile(2, 1, &[("mine", "1")]), &[])
        .unwrap();
    bench
        .join_as(3, profile(3, 1, &[("mine", "2")]), &[])
        .unwrap();
    let grants = bench.grants();
    assert_eq!(bench.obstacle(2), None);
    bench.finish(grants[0], 60.0);
    let (worker, attempt, batch) = grants[1];
    assert_eq!(
        bench.scheduler.delivered(worker, attempt, batch, 60.0),
        None
    );
    assert!(bench.grants().is_empty());
}

#[test]
fn a_worker_with_another_fingerprint_is_turned_away() {
    let stranger = Profile {
        fingerprint: Hash([8; 32]),
        ..profile(1, 1, &[])
    };
    let reason = Bench::with_tasks(1).join_as(1, stranger, &[]).unwrap_err();
    assert!(reason.contains("080808") && reason.contains("070707"));
}

#[test]
fn a_declined_series_waits_for_another_worker_and_says_why() {
    let mut bench = Bench::with_tasks(1);
    let (small, attempt, _) = bench.join(1, 1)[0];
    (bench.scheduler).declined(small, attempt, "too little memory".into());
    assert!(bench.grants().is_empty());
    assert!(bench.obstacle(1).unwrap().contains("too little memory"));
    assert_eq!(firsts(&bench.join(2, 1)), [0]);
}
