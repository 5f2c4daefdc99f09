//! Writes results, each once, and compares any second result for a task with the first.

use super::{OpenRun, Result, Store, Tally, key};
use linkfold_proto::{Batch, Outcomes};
use linkfold_study::{Choice, DecodeError, Merit, Outcome, TaskId};
use rusqlite::params;
use std::{collections::HashMap, sync::Arc};

/// Results that have been checked against their tasks.
pub(crate) struct Delivery {
    pub run: Arc<OpenRun>,
    pub batch: Batch,
    pub outcomes: Outcomes,
    /// One for each outcome.
    pub tallies: Vec<Tally>,
    pub worker: Arc<str>,
    pub attempts: u32,
    /// The name and version of the user's program that gave them.
    pub program: Option<(String, String)>,
}

#[derive(Default)]
pub(crate) struct Saved {
    /// Over the results that were new.
    pub tally: Tally,
    /// Says which two workers gave different results for which task.
    pub dispute: Option<String>,
}

impl Store {
    pub(crate) fn save(&self, delivery: &Delivery) -> Result<Saved> {
        let Delivery { run, batch, .. } = delivery;
        let series = run.series_rows[batch.series as usize];
        let worker = self.worker_row(&delivery.worker)?;
        let tasks = batch.tasks();
        (self.db)
            .prepare_cached("DELETE FROM set_aside WHERE task >= ? AND task < ?")?
            .execute([key(series, tasks.start), key(series, tasks.end)])?;

        let sql = "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?, ?)";
        let mut insert = self.db.prepare_cached(sql)?;
        let (mut saved, mut varies) = (Saved::default(), delivery.outcomes.varies);
        let (mut results, mut seconds) = (0, 0.0);
        for (nth, index) in tasks.enumerate() {
            let (task, outcome) = (key(series, index), &delivery.outcomes.encoded[nth][..]);
            let nanoseconds = i64::try_from(delivery.outcomes.nanoseconds[nth]).unwrap_or(i64::MAX);
            let row = params![task, nanoseconds, worker, delivery.attempts, outcome];
            if insert.execute(row)? == 1 {
                results += 1;
                seconds += nanoseconds as f64 * 1e-9;
                saved.tally += delivery.tallies[nth];
            } else if let Some(first) = self.dissenter(task, outcome)? {
                varies = true;
                if delivery.program.is_none() {
                    saved.dispute = Some(self.dispute(delivery, index, &first)?);
                }
            }
        }
        let Tally { links, auc_sum } = saved.tally;
        (self.db)
            .prepare_cached(
                "UPDATE series SET results = results + ?, seconds = seconds + ?,
                 links = links + ?, auc_sum = auc_sum + ? WHERE id = ?",
            )?
            .execute(params![results, seconds, links as i64, auc_sum, series])?;
        if let Some((name, version)) = &delivery.program {
            let sql = "INSERT INTO programs VALUES (?1, ?2, ?3, ?4)
                       ON CONFLICT DO UPDATE SET varies = 1 WHERE ?4";
            (self.db.prepare_cached(sql)?).execute(params![run.row, name, version, varies])?;
        }
        Ok(saved)
    }

    fn worker_row(&self, name: &str) -> Result<i64> {
        let sql = "INSERT OR IGNORE INTO workers (name) VALUES (?)";
        self.db.prepare_cached(sql)?.execute([name])?;
        let sql = "SELECT id FROM workers WHERE name = ?";
        Ok((self.db.prepare_cached(sql)?).query_row([name], |row| row.get(0))?)
    }

    /// The worker whose stored result is not `outcome`.
    fn dissenter(&self, task: i64, outcome: &[u8]) -> Result<Option<String>> {
        let mut query = self.db.prepare_cached(
            "SELECT name FROM results JOIN workers ON id = worker WHERE task = ? AND outcome != ?",
        )?;
        let mut names = query.query_map(params![task, outcome], |row| row.get(0))?;
        Ok(names.next().transpose()?)
    }

    fn dispute(&self, delivery: &Delivery, index: u64, first: &str) -> Result<String> {
        let (run, series) = (&delivery.run, delivery.batch.series);
        let second = &delivery.worker;
        let error = format!("the workers {first} and {second} gave different results");
        let task = key(run.series_rows[series as usize], index);
        let sql = "INSERT OR REPLACE INTO set_aside VALUES (?, ?)";
        self.db.execute(sql, params![task, error])?;
        let task = run.plan.describe(TaskId { series, index });
        Ok(format!("{task}: {error}"))
    }

    pub(crate) fn set_aside(&self, run: &OpenRun, task: TaskId, error: &str) -> Result<()> {
        let task = key(run.series_rows[task.series as usize], task.index);
        let sql = "INSERT OR IGNORE INTO set_aside VALUES (?, ?)";
        self.db.prepare_cached(sql)?.execute(params![task, error])?;
        Ok(())
    }

    /// The setting for a tuned task whose inner fits are stored.
    pub(crate) fn choose(&self, run: &OpenRun, task: TaskId) -> Result<Choice> {
        let mut query = (self.db).prepare_cached("SELECT outcome FROM results WHERE task = ?")?;
        let mut merits = HashMap::<TaskId, Merit>::new();
        for (series, indices) in run.plan.prerequisites(task) {
            for index in indices {
                let key = key(run.series_rows[series as usize], index);
                let bytes: Vec<u8> = query.query_row([key], |row| row.get(0))?;
                let Outcome::Inner(merit) = Outcome::decode(&bytes)? else {
                    return Err(DecodeError::new("result", "it is no inner fit").into());
                };
                merits.insert(TaskId { series, index }, merit);
            }
        }
        Ok(run.plan.choose(task, |inner| merits[&inner]))
    }
}
