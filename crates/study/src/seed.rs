//! The only source of randomness: ChaCha streams keyed by what they are for.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// A key from which independent streams and further keys are derived.
///
/// A seed never depends on the data, so a model's random draws say nothing of held-out links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed([u8; 32]);

impl Seed {
    pub fn new(study_seed: u64) -> Self {
        Self([0; 32]).derive("study", study_seed)
    }

    /// The seed of the `index`th thing called `purpose`.
    pub fn derive(&self, purpose: &str, index: u64) -> Self {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        hasher.update(&index.to_le_bytes());
        hasher.update(purpose.as_bytes());
        Self(hasher.finalize().into())
    }

    /// The stream for `purpose`, from its start.
    pub fn rng(&self, purpose: &str) -> ChaCha8Rng {
        ChaCha8Rng::from_seed(self.derive(purpose, 0).0)
    }
}
