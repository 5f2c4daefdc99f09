//! Reads runs back, for reports and for a restart.

use super::{Result, Store, StoreError, decode_job, index_of, key};
use crate::collect::{Collected, Collector, is_reported};
use linkfold_proto::{
    Bytes, CHUNK, Message, Page, ProgramRecord, Record, RunStatus, SetAside, StoredResult,
};
use linkfold_study::{DecodeError, Job, Plan};
use rusqlite::params;

/// Where the reading of a run's results stands.
pub(crate) struct Cursor {
    /// Each reported series with the keys that are left of it, the next one last.
    series: Vec<(u32, std::ops::Range<i64>)>,
}

impl Store {
    /// Everything that a report needs. An empty name means the only run. `job` saves reading the
    /// study back, if the caller has it.
    pub fn collect(&self, name: &str, job: Option<Job>) -> Result<Collected> {
        let (record, mut cursor) = self.record(name)?;
        let job = job.map_or_else(|| self.job(&record), Ok)?;
        let mut collector = Collector::new(record, job)?;
        while let Some(page) = self.next_page(&mut cursor)? {
            collector.add(page)?;
        }
        Ok(collector.finish())
    }

    /// Every run's name, and its last status if it has ended.
    pub(crate) fn runs(&self) -> Result<Vec<(String, Option<RunStatus>)>> {
        let mut query = self
            .db
            .prepare("SELECT name, ending FROM runs ORDER BY id")?;
        let rows = query.query_map([], |row| row.try_into())?;
        let decode = |(name, ending)| Ok((name, decode_ending(ending)?));
        rows.map(|row| decode(row?)).collect()
    }

    pub(super) fn row_of(&self, name: &str) -> Result<i64> {
        let mut query = self.db.prepare_cached("SELECT name, id FROM runs")?;
        let rows = query.query_map([], |row| row.try_into())?;
        let rows: Vec<(String, i64)> = rows.collect::<Result<_, _>>()?;
        crate::find_run(rows, name).map_err(StoreError::NoSuchRun)
    }

    /// The part of a run's record that does not depend on its plan.
    pub(super) fn outline(&self, run: i64) -> Result<Record> {
        let sql = "SELECT name, version, varies FROM programs WHERE run = ? ORDER BY name";
        let mut query = self.db.prepare(sql)?;
        let programs = query.query_map([run], |row| {
            let (name, version, varies) = row.try_into()?;
            Ok(ProgramRecord {
                name,
                version,
                varies,
            })
        })?;
        let sql = "SELECT name, ending, dataset, plan, about, fingerprint FROM runs WHERE id = ?";
        let (mut record, ending) = self.db.query_row(sql, [run], |row| {
            let bytes = |column| row.get::<_, Vec<u8>>(column).map(Bytes::from);
            let record = Record {
                name: row.get(0)?,
                dataset_hash: bytes(2)?,
                plan_hash: bytes(3)?,
                about_hash: bytes(4)?,
                fingerprint: bytes(5)?,
                ..Record::default()
            };
            Ok((record, row.get(1)?))
        })?;
        record.programs = programs.collect::<Result<_, _>>()?;
        record.ending = decode_ending(ending)?;
        Ok(record)
    }

    pub(crate) fn programs(&self, name: &str) -> Result<Vec<ProgramRecord>> {
        Ok(self.outline(self.row_of(name)?)?.programs)
    }

    pub(super) fn parts(&self, record: &Record) -> Result<[Vec<u8>; 3]> {
        Ok([
            self.blob(&record.dataset_hash)?,
            self.blob(&record.plan_hash)?,
            self.blob(&record.about_hash)?,
        ])
    }

    pub(super) fn job(&self, record: &Record) -> Result<Job> {
        Ok(decode_job(&self.parts(record)?)?)
    }

    pub(super) fn series_rows(&self, run: i64, plan: &Plan) -> Result<Vec<i64>> {
        let mut query = (self.db).prepare("SELECT id FROM series WHERE run = ? AND key = ?")?;
        let row = |series| query.query_row(params![run, plan.key(series).0], |row| row.get(0));
        Ok(plan.series.iter().map(row).collect::<Result<_, _>>()?)
    }

    pub(crate) fn record(&self, name: &str) -> Result<(Record, Cursor)> {
        let run = self.row_of(name)?;
        let mut record = self.outline(run)?;
        // The plan was checked against its data when it was stored.
        let plan: Plan =
            serde_json::from_slice(&self.blob(&record.plan_hash)?).map_err(|e| damaged(&e))?;
        let mut seconds = (self.db).prepare("SELECT seconds FROM series WHERE id = ?")?;
        let sql = "SELECT task, error FROM set_aside WHERE task >= ? AND task < ? ORDER BY task";
        let mut set_aside = self.db.prepare(sql)?;
        let mut cursor = Cursor { series: Vec::new() };
        for (series, row) in (0..).zip(self.series_rows(run, &plan)?) {
            let planned = &plan.series[series as usize];
            let keys = key(row, 0)..key(row, planned.tasks);
            (record.core_seconds).push(seconds.query_row([row], |row| row.get(0))?);
            for entry in set_aside.query_map([keys.start, keys.end], |row| row.try_into())? {
                let (key, error) = entry?;
                record.set_aside.push(SetAside {
                    series,
                    index: index_of(key),
                    error,
                });
            }
            cursor
                .series
                .extend(is_reported(planned).then_some((series, keys)));
        }
        cursor.series.reverse();
        let mut query = self.db.prepare("SELECT id, name FROM workers")?;
        let workers = query.query_map([], |row| <(u32, String)>::try_from(row))?;
        record.workers = workers.collect::<Result<_, _>>()?;
        Ok((record, cursor))
    }

    /// About a chunk of results. Disputed ones are left out.
    pub(crate) fn next_page(&self, cursor: &mut Cursor) -> Result<Option<Page>> {
        let Some((series, keys)) = cursor.series.pop() else {
            return Ok(None);
        };
        let mut query = self.db.prepare_cached(
            "SELECT task, outcome, nanoseconds, worker, attempts FROM results
             WHERE task >= ? AND task < ? AND task NOT IN (SELECT task FROM set_aside) ORDER BY task",
        )?;
        let (mut results, mut bytes) = (Vec::new(), 0);
        for row in query.query_map([keys.start, keys.end], |row| row.try_into())? {
            let (key, outcome, nanoseconds, worker, attempts): (i64, Vec<u8>, i64, _, _) = row?;
            bytes += outcome.len();
            results.push(StoredResult {
                index: index_of(key),
                outcome: outcome.into(),
                nanoseconds: nanoseconds as u64,
                worker,
                attempts,
            });
            if bytes >= CHUNK {
                cursor.series.push((series, key + 1..keys.end));
                break;
            }
        }
        Ok(Some(Page { series, results }))
    }
}

fn decode_ending(bytes: Option<Vec<u8>>) -> Result<Option<RunStatus>> {
    let ending = bytes.map(|bytes| RunStatus::decode(&bytes[..]));
    ending.transpose().map_err(|error| damaged(&error))
}

fn damaged(cause: &dyn std::error::Error) -> StoreError {
    DecodeError::new("run", cause).into()
}
