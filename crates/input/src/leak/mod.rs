//! Refuses inputs that carry the target's links, and records what cannot be checked.

mod side;
mod similarity;

use crate::error::{ErrorKind, InputError, Result};
use crate::spec::{Source, Spec};
use crate::words::counted;
use linkfold_study::{About, Dataset};

fn refusal(source: &Source, cause: String) -> InputError {
    InputError {
        file: Some(source.path.clone()),
        ..InputError::new(ErrorKind::Leak, cause)
    }
}

pub fn screen(spec: &Spec, dataset: &Dataset, about: &mut About) -> Result<()> {
    let is_allowed = spec.validation.leaky_similarities;
    let way_out = "or set `leaky_similarities = true` in [validation] to run it labelled as leaky";
    for (nth, own) in spec.similarities.iter().enumerate() {
        let role = spec.similarity_role(nth);
        let supplied = &dataset.background.supplied[nth];
        let recognised = (!own.is_ontology).then(|| similarity::recognise(supplied, dataset));
        match recognised.flatten() {
            Some(what) if is_allowed => {
                about.notes.push(format!("Leak: {role} is {what}."));
                about.derived_from_links.push(role);
            }
            Some(what) => {
                return Err(refusal(
                    &own.source,
                    format!(
                        "this similarity is {what}, so it would leak the held-out links. Remove it \
                     (linkfold computes GIP and functional similarity in each fold), {way_out}"
                    ),
                ));
            }
            None if own.derived_from_links => about.derived_from_links.push(role),
            None if !own.is_ontology => about.taken_on_trust.push(role),
            None => {}
        }
    }
    for (nth, own) in spec.side.iter().enumerate() {
        let role = spec.side_role(nth);
        let overlap = side::overlap(&dataset.background.side_relations[nth], dataset);
        let shared = counted(overlap.shared, "link");
        if overlap.is_repeat && !is_allowed {
            return Err(refusal(
                &own.source,
                format!(
                    "this side relation repeats {shared} of the target's {}, and is never held out, so \
                 it would leak them. Remove it, {way_out}",
                    dataset.target.len()
                ),
            ));
        }
        if overlap.shared > 0 {
            about
                .notes
                .push(format!("Both in the target and in {role}: {shared}."));
        }
        if overlap.is_repeat || own.derived_from_links {
            about.derived_from_links.push(role);
        } else if overlap.shared > 0 {
            about.taken_on_trust.push(role);
        }
    }
    Ok(())
}
