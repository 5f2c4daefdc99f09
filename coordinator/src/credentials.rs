//! The coordinator's certificate, key and token, and the files that keep them across restarts.

use crate::{Error, files::write_secret};
use linkfold_proto::{Access, SERVER_NAME};
use std::fs;
use std::path::{Path, PathBuf};

pub struct Credentials {
    pub access: Access,
    /// In PEM form. It lies beside the access file, and workers have no need of it.
    pub(crate) key: String,
}

impl Credentials {
    fn generate() -> Result<Self, Error> {
        let names = [SERVER_NAME, "localhost"].map(String::from);
        let made = rcgen::generate_simple_self_signed(names).map_err(|_| Error::UnusableKey)?;
        let key = made.signing_key.serialize_pem();
        // The key is random and secret, and its hash gives nothing of it away.
        let token = blake3::derive_key("linkfold access token", key.as_bytes());
        let access = Access {
            address: String::new(),
            token: blake3::Hash::from(token).to_string(),
            certificate: made.cert.pem(),
            fixed_address: false,
            finished: false,
        };
        Ok(Self { access, key })
    }

    /// Those of an access file and of the key beside it.
    pub fn read(access_file: &Path) -> Result<Self, Error> {
        let (access, path) = (Access::read(access_file)?, key_file(access_file));
        let key = fs::read_to_string(&path).map_err(|error| Error::Read(path, error))?;
        Ok(Self { access, key })
    }

    /// Those in `folder`, or new ones whose key is saved there. [`Self::publish`] saves the rest.
    pub fn of_folder(folder: &Path) -> Result<Self, Error> {
        let access_file = folder.join(Access::FILE);
        let key_file = key_file(&access_file);
        if access_file.exists() && key_file.exists() {
            return Self::read(&access_file);
        }
        let credentials = Self::generate()?;
        write_secret(&key_file, credentials.key.as_bytes())?;
        Ok(credentials)
    }

    /// Writes the access file into `folder`, and returns its path.
    pub fn publish(&self, folder: &Path) -> Result<PathBuf, Error> {
        let json = serde_json::to_string_pretty(&self.access).expect("access is plain data");
        let path = folder.join(Access::FILE);
        write_secret(&path, (json + "\n").as_bytes())?;
        Ok(path)
    }
}

fn key_file(access_file: &Path) -> PathBuf {
    access_file.with_extension("key")
}
