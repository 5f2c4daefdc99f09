//! Registers a run, or lets it grow, and opens it for computing.

use super::{Result, Store, StoreError, differences::differences, index_of, key};
use crate::scheduler::{Ranges, RunId};
use linkfold_proto::{Bytes, Message, RunStatus};
use linkfold_study::{Dataset, DecodeError, Hash, Job, Plan};
use rusqlite::{OptionalExtension, params};
use std::{collections::BTreeMap, path::Path, sync::Arc};

/// How much of a study file's name goes into its run's.
const STEM_CHARACTERS: usize = 40;

/// A job under the name of a run, in the form in which it travels and is stored.
pub struct Proposal {
    pub name: String,
    pub job: Job,
    pub fingerprint: Hash,
    /// The versions of the users' programs that are to compute it, as far as they are known.
    pub programs: BTreeMap<String, String>,
    /// The data set, the plan and the description.
    pub(crate) parts: [Bytes; 3],
    pub(crate) hashes: [Hash; 3],
}

impl Proposal {
    pub fn new(name: String, job: Job, fingerprint: Hash) -> Self {
        let about = serde_json::to_vec(&job.about).expect("a description is plain data");
        let parts = [job.dataset.encode(), job.plan.encode(), about];
        Self::of_parts(name, job, fingerprint, parts)
    }

    pub(crate) fn decode(
        name: String,
        fingerprint: Hash,
        parts: [Vec<u8>; 3],
    ) -> Result<Self, DecodeError> {
        Ok(Self::of_parts(
            name,
            decode_job(&parts)?,
            fingerprint,
            parts,
        ))
    }

    fn of_parts(name: String, job: Job, fingerprint: Hash, parts: [Vec<u8>; 3]) -> Self {
        Self {
            name,
            job,
            fingerprint,
            programs: BTreeMap::new(),
            hashes: parts.each_ref().map(|part| Hash::of(part)),
            parts: parts.map(Bytes::from),
        }
    }

    pub fn dataset_hash(&self) -> Hash {
        self.hashes[0]
    }

    /// A name from the study file's and from the job's contents, so that submitting the same job
    /// twice gives one run.
    pub fn name_after(&self, study: &Path) -> String {
        let stem = study.file_stem().unwrap_or_default().to_string_lossy();
        let stem = String::from_iter(stem.chars().take(STEM_CHARACTERS));
        let stem = crate::check_name(&stem).unwrap_or_else(|_| "study".to_owned());
        format!("{stem}-{:.8}", self.digest())
    }

    /// Names the data and the plan together.
    fn digest(&self) -> Hash {
        Hash::of(&[self.hashes[0].0, self.hashes[1].0].concat())
    }

    pub(crate) fn id(&self) -> RunId {
        let all = [&self.digest().0, &self.fingerprint.0, self.name.as_bytes()];
        let [a, b, c, d, e, f, g, h, ..] = Hash::of(&all.concat()).0;
        RunId(u64::from_le_bytes([a, b, c, d, e, f, g, h]))
    }
}

pub(crate) fn decode_job([dataset, plan, about]: &[Vec<u8>; 3]) -> Result<Job, DecodeError> {
    let dataset = Dataset::decode(dataset)?;
    Ok(Job {
        plan: Arc::new(Plan::decode(plan, &dataset)?),
        dataset: Arc::new(dataset),
        about: serde_json::from_slice(about)
            .map_err(|error| DecodeError::new("description", error))?,
    })
}

/// A run that is being computed.
pub(crate) struct OpenRun {
    pub id: RunId,
    pub name: String,
    pub dataset: Arc<Dataset>,
    pub plan: Arc<Plan>,
    pub dataset_hash: Hash,
    pub plan_hash: Hash,
    pub(super) row: i64,
    opening: u64,
    pub(super) series_rows: Vec<i64>,
}

/// What is stored of a series when its run is opened.
pub(crate) struct StoredSeries {
    pub done: Ranges,
    pub seconds: f64,
    pub tally: Tally,
}

/// For the AUC so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub links: u64,
    pub auc_sum: f64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.links += other.links;
        self.auc_sum += other.auc_sum;
    }
}

impl Store {
    /// Makes the proposal the plan of its run, and clears the way for set-aside tasks.
    pub(crate) fn register(&self, proposal: &Proposal) -> Result<()> {
        self.transaction(|| {
            self.check_growth(proposal)?;
            for (&hash, part) in proposal.hashes.iter().zip(&proposal.parts) {
                self.put_blob(hash, part)?;
            }
            let [dataset, plan, about] = proposal.hashes.map(|hash| hash.0);
            let row: i64 = self.db.query_row(
                "INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4, ?5, NULL) ON CONFLICT (name) DO
                 UPDATE SET dataset = ?2, plan = ?3, about = ?4, fingerprint = ?5, ending = NULL
                 RETURNING id",
                params![proposal.name, dataset, plan, about, proposal.fingerprint.0],
                |row| row.get(0),
            )?;
            let sql = "INSERT OR IGNORE INTO series (run, key) VALUES (?, ?)";
            let (mut insert, plan) = (self.db.prepare(sql)?, &proposal.job.plan);
            for series in &plan.series {
                insert.execute(params![row, plan.key(series).0])?;
            }
            self.db.execute(
                "DELETE FROM set_aside WHERE task >> 32 IN (SELECT id FROM series WHERE run = ?)
                 AND NOT EXISTS (SELECT 1 FROM results WHERE results.task = set_aside.task)",
                [row],
            )?;
            Ok(self.db.execute_batch(
                "DELETE FROM chunks WHERE hash NOT IN (SELECT dataset FROM runs
                 UNION SELECT plan FROM runs UNION SELECT about FROM runs)",
            )?)
        })
    }

    /// Anything may change until a result is stored; after that, only models, repeats and limit.
    fn check_growth(&self, new: &Proposal) -> Result<()> {
        let with_results = self.db.query_row(
            "SELECT id FROM runs WHERE name = ?
             AND EXISTS (SELECT 1 FROM series WHERE run = runs.id AND results > 0)",
            [&new.name],
            |row| row.get(0),
        );
        let Some(row) = with_results.optional()? else {
            return Ok(());
        };
        let record = self.outline(row)?;
        let mut found = Vec::new();
        if record.dataset_hash == new.hashes[0].0[..] {
            let mut old = new.job.clone();
            old.plan = Arc::new(Plan::decode(&self.blob(&record.plan_hash)?, &old.dataset)?);
            found.extend(differences(&old, &new.job));
        } else {
            found.extend(differences(&self.job(&record)?, &new.job));
            if found.is_empty() {
                found.push("the data differs".to_owned());
            }
        }
        if record.fingerprint != new.fingerprint.0[..] {
            found.push("they come from a linkfold with another numerics fingerprint".to_owned());
        }
        for stored in &record.programs {
            let (name, old) = (&stored.name, &stored.version);
            if let Some(new) = new.programs.get(name).filter(|&new| new != old) {
                found.push(format!(
                    "the program `{name}` had version {old:?} and now has version {new:?}"
                ));
            }
        }
        match found.is_empty() {
            true => Ok(()),
            false => Err(StoreError::Changed(found.join("; "))),
        }
    }

    /// A run that has not ended, as it was last proposed.
    pub(crate) fn proposal(&self, name: &str) -> Result<Proposal> {
        let record = self.outline(self.row_of(name)?)?;
        let fingerprint = Hash::decode(&record.fingerprint)?;
        let parts = self.parts(&record)?;
        Ok(Proposal::decode(record.name, fingerprint, parts)?)
    }

    /// Opens a registered run, and reads how far each series has come. Whatever an earlier opening
    /// still has to write is dropped, since it may belong to another plan.
    pub(crate) fn open_run(&mut self, proposal: &Proposal) -> Result<(OpenRun, Vec<StoredSeries>)> {
        let (row, plan) = (self.row_of(&proposal.name)?, &proposal.job.plan);
        let series_rows = self.series_rows(row, plan)?;
        let stored = (series_rows.iter().zip(&plan.series))
            .map(|(&row, series)| self.stored_series(row, series.tasks))
            .collect::<Result<_>>()?;
        let opening = self.openings.entry(row).or_default();
        *opening += 1;
        let run = OpenRun {
            id: proposal.id(),
            name: proposal.name.clone(),
            dataset: proposal.job.dataset.clone(),
            plan: plan.clone(),
            dataset_hash: proposal.hashes[0],
            plan_hash: proposal.hashes[1],
            row,
            opening: *opening,
            series_rows,
        };
        Ok((run, stored))
    }

    pub(crate) fn is_current(&self, run: &OpenRun) -> bool {
        self.openings.get(&run.row) == Some(&run.opening)
    }

    fn stored_series(&self, series_row: i64, tasks: u64) -> Result<StoredSeries> {
        let mut done = Ranges::default();
        let mut keys = self.db.prepare_cached(
            "SELECT task FROM results WHERE task >= ? AND task < ?
             AND task NOT IN (SELECT task FROM set_aside) ORDER BY task",
        )?;
        let bounds = [key(series_row, 0), key(series_row, tasks)];
        let mut stretch = 0..0;
        for key in keys.query_map(bounds, |row| row.get(0))? {
            let index = index_of(key?);
            if index != stretch.end {
                done.insert(std::mem::replace(&mut stretch, index..index));
            }
            stretch.end += 1;
        }
        done.insert(stretch);
        let sql = "SELECT seconds / max(results, 1), links, auc_sum FROM series WHERE id = ?";
        let (cost, links, auc_sum): (f64, i64, f64) =
            (self.db.prepare_cached(sql)?).query_row([series_row], |row| row.try_into())?;
        Ok(StoredSeries {
            seconds: cost * done.count() as f64,
            done,
            tally: Tally {
                links: links as u64,
                auc_sum,
            },
        })
    }

    pub(crate) fn end_run(&self, run: &OpenRun, ending: &RunStatus) -> Result<()> {
        let sql = "UPDATE runs SET ending = ? WHERE id = ?";
        (self.db).execute(sql, params![ending.encode_to_vec(), run.row])?;
        Ok(())
    }
}
