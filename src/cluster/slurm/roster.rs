//! Decides how many workers to submit, from what Slurm lists.

use std::collections::BTreeSet;

/// How often each place may be filled again while no task finishes. Past that, the workers cannot
/// start, or a fold takes longer than their time limit, and more would only burn the allocation.
const FRUITLESS_ROUNDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// Queued or running.
    Alive,
    /// Ended on purpose, by its owner or by a deadline.
    Cancelled,
    /// Ended in any other way, such as its time limit.
    Ended,
}

/// One entry of a job array.
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: String,
    pub state: State,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Submit(usize),
    Wait,
    /// No worker is left, and none will be submitted.
    GiveUp,
}

pub struct Roster {
    /// The workers that are wanted: as many as were asked for, less those that were cancelled.
    places: usize,
    alive: BTreeSet<String>,
    tasks_done: u64,
    /// The workers submitted since a task last finished.
    submitted: usize,
}

impl Roster {
    pub fn new(places: usize) -> Self {
        Self {
            places,
            alive: BTreeSet::new(),
            tasks_done: 0,
            submitted: 0,
        }
    }

    /// Every living entry counts as a worker, so those of an earlier start are adopted.
    pub fn review(&mut self, listed: &[Entry], tasks_done: u64) -> Verdict {
        let ids = |state| {
            let entries = listed.iter().filter(move |entry| entry.state == state);
            entries.map(|entry| entry.id.clone())
        };
        let cancelled = ids(State::Cancelled).filter(|id| self.alive.contains(id));
        self.places = self.places.saturating_sub(cancelled.count());
        self.alive = ids(State::Alive).collect();
        if tasks_done != self.tasks_done {
            (self.tasks_done, self.submitted) = (tasks_done, 0);
        }
        let allowed = (self.places * FRUITLESS_ROUNDS).saturating_sub(self.submitted);
        match self.places.saturating_sub(self.alive.len()).min(allowed) {
            0 if self.alive.is_empty() => Verdict::GiveUp,
            0 => Verdict::Wait,
            missing => Verdict::Submit(missing),
        }
    }

    pub fn submitted(&mut self, ids: Vec<String>) {
        self.submitted += ids.len();
        self.alive.extend(ids);
    }
}

#[cfg(test)]
mod tests {
    use super::{State::*, Verdict::*, *};

    fn listed(states: &[State]) -> Vec<Entry> {
        let entry = |(id, &state): (usize, &State)| Entry {
            id: id.to_string(),
            state,
        };
        states.iter().enumerate().map(entry).collect()
    }

    #[test]
    fn jobs_of_an_earlier_start_are_adopted_and_its_cancellations_are_not() {
        let earlier = listed(&[Alive, Cancelled, Ended]);
        assert_eq!(Roster::new(3).review(&earlier, 0), Submit(2));
        assert_eq!(Roster::new(1).review(&earlier, 0), Wait);
    }

    #[test]
    fn a_worker_at_its_time_limit_is_replaced_and_a_cancelled_one_is_not() {
        let mut roster = Roster::new(3);
        assert_eq!(roster.review(&listed(&[Alive, Alive, Alive]), 0), Wait);
        assert_eq!(roster.review(&listed(&[Alive, Cancelled, Alive]), 1), Wait);
        let later = listed(&[Ended, Cancelled, Alive]);
        assert_eq!(roster.review(&later, 2), Submit(1));
        assert_eq!(
            roster.review(&listed(&[Ended, Cancelled, Cancelled]), 2),
            Submit(1)
        );
    }

    #[test]
    fn workers_that_finish_nothing_are_not_replaced_for_ever() {
        let mut roster = Roster::new(1);
        for tasks_done in [0, 0, 5, 5, 5] {
            assert_eq!(roster.review(&[], tasks_done), Submit(1));
            roster.submitted(vec!["7_0".into()]);
        }
        assert_eq!(roster.review(&[], 5), GiveUp);
    }
}
