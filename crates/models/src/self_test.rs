//! The numerics fingerprint: the hash of every model's results on a small generated network.

use crate::{Context, ModelError, Unwatched, build, kinds};
use linkfold_study::synthetic::Network;
use linkfold_study::{Evaluator, Goal, Hash, Plan, PlannedModel, Scheme, TaskId, Validation};
use std::sync::{Arc, LazyLock};

/// Names the bits that this build gives on this CPU. A run never mixes two fingerprints.
pub fn fingerprint() -> Hash {
    static FINGERPRINT: LazyLock<Hash> = LazyLock::new(self_test);
    *FINGERPRINT
}

/// Goes through the evaluator, so that a change to splits or ranks shows as well.
fn self_test() -> Hash {
    let dataset = Network::TINY.generate(0);
    let validation = Validation {
        scheme: Scheme::KFold { k: 4 },
        repeats: 1,
        limit: Some(1),
        leaky_similarities: false,
    };
    let trials = kinds().iter().flat_map(|kind| kind.trials());
    let models = trials.map(|setting| PlannedModel::fixed(setting.kind.clone(), setting));
    let plan = Plan::new(&dataset, 0, validation, models.collect(), Goal::Evaluate)
        .expect("the generated network has links for four folds");
    let evaluator = Evaluator::new(Arc::new(dataset), Arc::new(plan));

    let mut hasher = blake3::Hasher::new();
    for series in 0..evaluator.plan().series.len() as u32 {
        let task = TaskId { series, index: 0 };
        let outcome = evaluator.run(task, None, |setting, training, seed| {
            let model = build(setting).map_err(|error| ModelError::Failed(error.to_string()))?;
            let monitor = &Unwatched(1);
            let scores = model.score(training, &Context { seed, monitor })?;
            let bits: Vec<u8> = scores
                .iter()
                .flat_map(|score| score.to_le_bytes())
                .collect();
            hasher.update(&bits);
            Ok::<_, ModelError>(scores)
        });
        hasher.update(&outcome.map_or_else(|error| error.to_string().into(), |ok| ok.encode()));
    }
    Hash(hasher.finalize().into())
}
