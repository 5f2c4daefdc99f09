//! The scheduler on its own: short stories of its rules, and a seeded simulation.

mod rules;
mod simulation;

use linkfold_coordinator::scheduler::Profile;
use linkfold_study::Hash;

const FINGERPRINT: Hash = Hash([7; 32]);

fn profile(instance: u64, slots: u32, programs: &[(&str, &str)]) -> Profile {
    let owned = |&(name, version): &(&str, &str)| (name.to_owned(), version.to_owned());
    Profile {
        instance,
        slots,
        fingerprint: FINGERPRINT,
        programs: programs.iter().map(owned).collect(),
    }
}
