//! The features of a pair. Each is made for all pairs at once and handed on, so that only one is
//! held at a time. A feature's value at a visible link is never learnt from, and may be anything.

mod ridge;
mod sources;
mod votes;

pub(super) use sources::{Sources, counts};

use super::situation::Situation;
use crate::formula::{Katz, LinkPropagation, Lrls};
use crate::network::Network;
use crate::progress::meter;
use crate::{Context, ModelError};
use linkfold_numeric::linalg::{Meter, Stopped};
use linkfold_study::{Axis, Links, Training};
use ndarray::{Array1, Array2, ArrayView2};

/// Takes each feature in turn, rows × columns.
pub(super) type Sink<'a> = &'a mut dyn FnMut(ArrayView2<f32>);

/// The links as one side sees them. Its features are partners × own entities.
struct Side<'a> {
    axis: Axis,
    /// Partners × own entities.
    links: &'a Links,
    degrees: Array1<f32>,
    /// Partners × 1.
    partner_degrees: Array2<f32>,
    meter: &'a Meter<'a>,
}

impl<'a> Side<'a> {
    fn new(axis: Axis, links: &'a Links, meter: &'a Meter) -> Self {
        let floats = |degrees: Vec<u32>| Array1::from_iter(degrees.into_iter().map(|d| d as f32));
        let (partners, own) = links.degrees();
        Self {
            axis,
            links,
            degrees: floats(own),
            partner_degrees: floats(partners).insert_axis(ndarray::Axis(1)),
            meter,
        }
    }

    /// (d + 1)(d′ + 1) for the degrees of each pair's two entities.
    fn popularity(&self) -> Array2<f32> {
        (&self.partner_degrees + 1.0) * (&self.degrees + 1.0)
    }

    /// Hands on a feature of pairs, or one of this side's entities alone.
    fn emit<D: ndarray::Dimension>(&self, sink: Sink, feature: &ndarray::Array<f32, D>) {
        let feature = feature
            .broadcast(self.links.shape())
            .expect("a value for each entity");
        sink(if self.axis == Axis::Rows {
            feature.reversed_axes()
        } else {
            feature
        });
    }
}

/// The side with fewer entities, and the other.
fn shorter_first<'a, 'b>(sides: &'a [Side<'b>; 2]) -> [&'a Side<'b>; 2] {
    let mut sides = sides.each_ref();
    sides.sort_by_key(|side| side.degrees.len());
    sides
}

/// A feature as the learners need it: finite, and small enough to be summed.
fn narrowed(value: f64) -> f32 {
    if value.is_nan() {
        0.0
    } else {
        value.clamp(-1e12, 1e12) as f32
    }
}

impl Sources {
    /// Makes every feature that means something in the situation, always in the same order. The
    /// first is never negative, and is a rough measure of how much a pair looks like a link.
    pub(in crate::trees::stacked) fn describe(
        &self,
        training: &Training,
        situation: Situation,
        context: &Context,
        sink: Sink,
    ) -> Result<(), ModelError> {
        let meter = &meter(context, "features");
        let transposed = training.links().transposed();
        let sides = [
            Side::new(Axis::Rows, &transposed, meter),
            Side::new(Axis::Columns, training.links(), meter),
        ];
        if situation == Situation::WARM {
            votes::paths(&sides, sink)?;
            ridge::from_links(&sides, sink)?;
            ridge::from_combined(&sides, training, sink)?;
            formulas(training, context, sink)?;
        }
        sink(sides[1].popularity().view());
        for side in &sides {
            self.describe_side(side, situation, sink)?;
        }
        for of_rows in &self.kernels[0] {
            for of_columns in &self.kernels[1] {
                let nearest = [sides[0].nearest(of_rows), sides[1].nearest(of_columns)];
                votes::two_sided(&sides, &nearest, sink)?;
            }
        }
        self.paths.iter().for_each(|paths| sink(paths.view()));
        Ok(())
    }

    fn describe_side(&self, side: &Side, situation: Situation, sink: Sink) -> Result<(), Stopped> {
        let own = side.axis as usize;
        let (is_cold, partner_is_cold) = (situation.cold[own], situation.cold[1 - own]);
        let shared = (situation == Situation::WARM)
            .then(|| votes::shared(side))
            .transpose()?;
        if !is_cold {
            votes::profile(side, sink);
        }
        if let Some(shared) = &shared {
            votes::by_links(side, shared, sink)?;
        }
        for kernel in &self.kernels[own] {
            if is_cold {
                votes::surroundings(side, kernel, sink);
            }
            if !partner_is_cold {
                votes::by_kernel(side, kernel, sink)?;
                ridge::from_kernel(side, kernel, shared.as_ref(), sink)?;
            }
            if let Some(shared) = &shared {
                votes::by_both(side, kernel, shared, sink)?;
            }
        }
        self.degrees[own]
            .iter()
            .for_each(|degrees| side.emit(sink, degrees));
        Ok(())
    }
}

fn formulas(training: &Training, context: &Context, sink: Sink) -> Result<(), ModelError> {
    let network = Network::new(training);
    let mut emit = |grouped| sink(network.expand(&grouped).mapv(narrowed).view());
    emit(Katz::default().grouped(&network, context)?);
    emit(Lrls::default().grouped(&network, context)?);
    emit(LinkPropagation::default().grouped(&network, context)?);
    Ok(())
}
