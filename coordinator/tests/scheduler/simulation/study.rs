//! Random small studies, with tasks that fail or kill their workers.

use linkfold_study::{Choice, TaskId};
use rand::{Rng, RngExt};

pub const PROGRAM: &str = "mine";
pub const INNER_FOLDS: u64 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Nature {
    Sound,
    FailsAlways,
    FailsOnce,
    KillsItsWorker,
}

pub struct Series {
    pub tasks: Vec<Nature>,
    pub seconds: f64,
    pub is_program: bool,
    pub waits_for: Vec<u32>,
}

pub fn draw(rng: &mut impl Rng) -> Vec<Series> {
    let (folds, trouble) = (rng.random_range(1..=12), [0, 0, 4][rng.random_range(0..3)]);
    let is_tuned = rng.random_bool(0.4);
    let mut series = |tasks: u64, waits_for: Vec<u32>| Series {
        seconds: [0.001, 0.3, 3.0][rng.random_range(0..3)],
        is_program: rng.random_bool(0.2),
        tasks: Vec::from_iter((0..tasks).map(|_| match rng.random_range(0..100) {
            n if n < trouble => Nature::FailsAlways,
            n if n < 2 * trouble => Nature::FailsOnce,
            n if n < 2 * trouble + trouble / 2 => Nature::KillsItsWorker,
            _ => Nature::Sound,
        })),
        waits_for,
    };
    if !is_tuned {
        return vec![series(folds * 3, vec![]), series(folds, vec![])];
    }
    let (folds, fits) = (folds.div_ceil(2), folds.div_ceil(2) * INNER_FOLDS);
    vec![
        series(fits, vec![]),
        series(fits, vec![]),
        series(folds, vec![0, 1]),
    ]
}

pub fn prerequisites(study: &[Series], task: TaskId) -> impl Iterator<Item = TaskId> {
    let fits = task.index * INNER_FOLDS..(task.index + 1) * INNER_FOLDS;
    let inner = study[task.series as usize].waits_for.iter();
    inner.flat_map(move |&series| fits.clone().map(move |index| TaskId { series, index }))
}

pub fn right_choice(task: TaskId) -> Choice {
    Choice(task.index as u32 * 7)
}
