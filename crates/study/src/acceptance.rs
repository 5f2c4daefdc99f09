//! Checks a result from a worker before it is stored.

use crate::outcome::malformed;
use crate::{
    Axis, Choice, Dataset, DecodeError, Fit, Goal, Outcome, Placement, Plan, Scheme, TaskId,
    Variant,
};

impl Plan {
    /// Decodes a worker's result, and refuses one that this task cannot have given.
    pub fn accept(
        &self,
        dataset: &Dataset,
        task: TaskId,
        bytes: &[u8],
    ) -> Result<Outcome, DecodeError> {
        let series = self
            .get(task)
            .ok_or_else(|| malformed("the run has no such task"))?;
        let outcome = Outcome::decode(bytes)?;
        let target = &dataset.target;
        let chose = |choice: Option<Choice>| match (&series.fit, choice) {
            (Fit::Tuned(settings, _), Some(Choice(index))) => (index as usize) < settings.len(),
            (Fit::Fixed(_), None) => true,
            _ => false,
        };
        let placed = |placement: &Placement| {
            let Placement {
                overall,
                in_row,
                in_column,
                in_stratum,
                link,
                ..
            } = *placement;
            let cells = target.shape().0 * target.shape().1;
            placement.score.is_finite()
                && target.spans(link)
                && (series.variant == Variant::Shuffled || target.contains(link))
                && [overall, in_row, in_column, in_stratum].iter().all(|pool| {
                    u64::from(pool.above) + u64::from(pool.tied) <= pool.candidates.into()
                        && (pool.candidates as usize) < cells
                })
        };
        let sound = match (&outcome, &self.goal) {
            (Outcome::Inner(merit), _) => {
                matches!(series.fit, Fit::Inner(..))
                    && (0.0..=merit.weight.into()).contains(&merit.sum)
            }
            (Outcome::Evaluation(fold), Goal::Evaluate | Goal::Audit) => {
                chose(fold.choice)
                    && self.may_hold_out(dataset, task, fold.placements.len())
                    && fold.scale.is_finite()
                    && fold.scale > 0.0
                    && fold.placements.is_sorted_by(|a, b| a.link < b.link)
                    && fold.placements.iter().all(placed)
                    && fold.balanced.iter().all(|score| score.is_finite())
            }
            (Outcome::Prediction(prediction), Goal::Predict(query)) => {
                let columns = dataset.background.count(Axis::Columns);
                let mut pairs = prediction
                    .by_entity
                    .iter()
                    .flatten()
                    .chain(&prediction.overall);
                chose(prediction.choice)
                    && prediction.by_entity.len() == query.subjects(columns).len()
                    && pairs.all(|top| target.spans(top.pair) && (top.score + top.rank).is_finite())
            }
            _ => false,
        };
        sound
            .then_some(outcome)
            .ok_or_else(|| malformed("it does not fit its task"))
    }

    /// Whether the task's fold can have that many links.
    fn may_hold_out(&self, dataset: &Dataset, task: TaskId, count: usize) -> bool {
        let (links, listed) = (dataset.target.len(), &dataset.listed_folds);
        match self.validation.scheme {
            Scheme::LeaveOneOut => count == 1,
            Scheme::KFold { k } => {
                count == (links - self.fold(task.index).fold as usize).div_ceil(k as usize)
            }
            Scheme::Given { .. } | Scheme::Holdout => {
                count == listed[task.index as usize % listed.len()].held_out.len()
            }
            Scheme::NewRows { .. } | Scheme::NewColumns { .. } => count > 0,
            Scheme::NewBoth { .. } => true,
        }
    }
}
