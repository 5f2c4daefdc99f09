//! Fetches a run's data set and plan, through the cache folder if there is one.

use linkfold_proto::{Bytes, Client, Lease, fetch};
use linkfold_study::{Dataset, Evaluator, Hash, Plan};
use std::path::{Path, PathBuf};
use std::{fs, io, io::Write, sync::Arc, time::Duration};
use tokio::sync::{Mutex, watch};
use tokio::task::spawn_blocking;
use tonic::Code;

const RETRY: Duration = Duration::from_millis(200);

pub(crate) struct Library {
    /// The current connection, or the last one.
    pub client: watch::Sender<Option<Client>>,
    cache: Option<PathBuf>,
    /// The data set that was used last, since the next run often has the same.
    last: Mutex<Option<(Bytes, Arc<Dataset>)>>,
}

impl Library {
    pub fn new(cache: Option<PathBuf>, at_hand: Option<(Hash, Arc<Dataset>)>) -> Self {
        let named = |(hash, dataset): (Hash, _)| (Bytes::copy_from_slice(&hash.0), dataset);
        Self {
            client: watch::Sender::new(None),
            cache,
            last: Mutex::new(at_hand.map(named)),
        }
    }

    /// Waits through outages. The error says why this worker cannot use the run's data.
    pub async fn evaluator(&self, lease: &Lease) -> Result<Arc<Evaluator>, String> {
        let dataset = self.dataset(&lease.dataset_hash).await?;
        let plan = self.fetch(&lease.plan_hash).await?;
        off_thread(move || {
            let plan = Plan::decode(&plan, &dataset).map_err(|error| error.to_string())?;
            Ok(Arc::new(Evaluator::new(dataset, Arc::new(plan))))
        })
        .await
    }

    async fn dataset(&self, hash: &Bytes) -> Result<Arc<Dataset>, String> {
        let mut last = self.last.lock().await;
        if let Some((_, dataset)) = last.as_ref().filter(|(name, _)| name == hash) {
            return Ok(dataset.clone());
        }
        *last = None;
        let name = Hash::decode(hash).map_err(|error| error.to_string())?;
        let path = (self.cache.as_ref()).map(|folder| folder.join(format!("{name}.dataset")));
        let cached = path.clone();
        let cached = off_thread(move || Ok(cached.and_then(|path| read_cached(&path, name))));
        let (bytes, path) = match cached.await? {
            Some(bytes) => (bytes, None),
            None => (self.fetch(hash).await?, path),
        };
        let decode = off_thread(move || {
            if let Some(Err(error)) = path.map(|path| write_cached(&path, &bytes)) {
                tracing::warn!(%error, "cannot keep the data set in the cache");
            }
            Dataset::decode(&bytes).map_err(|error| error.to_string())
        });
        let dataset = Arc::new(decode.await?);
        *last = Some((hash.clone(), dataset.clone()));
        Ok(dataset)
    }

    async fn fetch(&self, hash: &Bytes) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        loop {
            let client = self.client.borrow().clone();
            let mut client = client.expect("a lease came over a connection");
            match fetch(&mut client, hash, &mut bytes).await {
                Ok(()) => break,
                Err(status) if status.code() == Code::NotFound => {
                    return Err("the coordinator lacks the run's data".to_owned());
                }
                Err(status) => tracing::debug!(%status, "fetching broke off"),
            }
            tokio::time::sleep(RETRY).await;
        }
        let hash = hash.clone();
        off_thread(move || match Hash::of(&bytes).0[..] == hash {
            true => Ok(bytes),
            false => Err("the coordinator's data does not match its hash".to_owned()),
        })
        .await
    }
}

/// Keeps long work from holding up heartbeats.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    spawn_blocking(work).await.map_err(|e| e.to_string())?
}

fn read_cached(path: &Path, name: Hash) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    let is_sound = Hash::of(&bytes) == name;
    if !is_sound {
        tracing::warn!(file = %path.display(), "the cached data set is corrupt; fetching it again");
    }
    is_sound.then_some(bytes)
}

/// Only its owner can read the file, and workers that share the folder never see half of it.
fn write_cached(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
