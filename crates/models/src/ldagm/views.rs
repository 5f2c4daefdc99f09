//! The views of the network of all entities: rows, then columns, then each side type.
//!
//! A view has each type's fused similarity on its diagonal, and the links between types off it.

use super::Fusion;
use linkfold_numeric::{product_into, share};
use linkfold_study::{Axis, Background, EntityType, Links, Pair, Training, functional, gip};
use ndarray::{Array2, ArrayView2, NdFloat, s};
use std::ops::Range;

/// The rows of a product that one thread takes at a time.
const ROWS: usize = 192;

pub(super) struct Views<'a> {
    training: &'a Training,
    /// Where each type's entities lie.
    spans: Vec<Range<usize>>,
    /// Each type's T of the current view, scaled to a maximum of 1.
    totals: Vec<Array2<f32>>,
}

impl<'a> Views<'a> {
    /// Starts at the first view.
    pub fn new(training: &'a Training) -> Self {
        let background = training.background();
        let types = (0..background.entities.len()).map(EntityType);
        let semantic = background.mean_supplied(EntityType::COLUMNS).map(hollow);
        let total = |of| first_total(training, of, semantic.as_ref().map(|matrix| matrix.view()));
        let span = |end: &mut usize, of| {
            let start = std::mem::replace(end, *end + background.count(of));
            Some(start..*end)
        };
        Self {
            training,
            spans: types.clone().scan(0, span).collect(),
            totals: (types.map(|of| scaled(total(of)).mapv(|value| value as f32))).collect(),
        }
    }

    /// The number of entities of all types.
    pub fn entities(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }

    /// The current view, in which M is T with its diagonal zeroed.
    pub fn adjacency(&self) -> Array2<f32> {
        let mut view = Array2::zeros((self.entities(), self.entities()));
        for (span, total) in self.spans.iter().zip(&self.totals) {
            view.slice_mut(s![span.clone(), span.clone()]).assign(total);
        }
        self.links().for_each(|cell| view[cell] = 1.0);
        hollow(view)
    }

    /// All entities, by type and then by their number of links.
    pub fn by_degree(&self) -> Vec<usize> {
        let mut degrees = vec![0_usize; self.entities()];
        self.links().for_each(|(entity, _)| degrees[entity] += 1);
        let mut order: Vec<usize> = (0..self.entities()).collect();
        for span in &self.spans {
            order[span.clone()].sort_by_key(|&entity| degrees[entity]);
        }
        order
    }

    /// The two cells of each link between types.
    fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        let target = (
            [EntityType::ROWS, EntityType::COLUMNS],
            self.training.links(),
        );
        let sides = self.training.background().side_relations.iter();
        let relations = sides
            .map(|side| (side.between, &side.links))
            .chain([target]);
        let between_types = relations.filter(|([from, to], _)| from != to);
        between_types.flat_map(|(between, links)| {
            let [top, left] = between.map(|of| self.spans[of.0].start);
            links.pairs().iter().flat_map(move |link| {
                let (row, column) = link.cell();
                [(top + row, left + column), (left + column, top + row)]
            })
        })
    }

    pub fn advance(&mut self, fusion: Fusion, threads: usize) {
        for total in &mut self.totals {
            let fused = hollow(total.clone());
            *total = scaled(match fusion {
                Fusion::Product => shared_product(fused.view(), total.view(), threads),
                Fusion::Elementwise => fused * &*total,
            });
        }
    }
}

/// T₁ = functional + GIP + whatever else is known of the likeness of one type's entities.
fn first_total(
    training: &Training,
    of: EntityType,
    semantic: Option<ArrayView2<f64>>,
) -> Array2<f64> {
    let background = training.background();
    let count = background.count(of);
    let mut total = (background.mean_supplied(of)).unwrap_or_else(|| Array2::zeros((count, count)));
    let profiles = side_links(background, of, EntityType::COLUMNS);
    let terms = match of {
        EntityType::COLUMNS => [None, Some(training.gip(Axis::Columns))],
        EntityType::ROWS => [
            semantic.map(|s| training.functional(s)),
            Some(training.gip(Axis::Rows)),
        ],
        _ if profiles.is_empty() => [None, None],
        _ => [
            semantic.map(|s| functional(&profiles, s)),
            Some(gip(&profiles)),
        ],
    };
    for term in terms.iter().flatten() {
        total += term;
    }
    for link in side_links(background, of, of).pairs() {
        total[link.cell()] += 1.0;
    }
    hollow(total)
}

/// All side links between two types, whichever way round their relations run.
fn side_links(background: &Background, from: EntityType, to: EntityType) -> Links {
    let mut pairs: Vec<Pair> = Vec::new();
    for side in &background.side_relations {
        if side.between == [from, to] {
            pairs.extend(side.links.pairs());
        }
        if side.between == [to, from] {
            pairs.extend(side.links.transposed().pairs());
        }
    }
    Links::new((background.count(from), background.count(to)), pairs)
}

fn hollow<T: NdFloat>(mut matrix: Array2<T>) -> Array2<T> {
    matrix.diag_mut().fill(T::zero());
    matrix
}

/// Divided by its largest magnitude, as a supplied similarity may be negative.
fn scaled<T: NdFloat>(matrix: Array2<T>) -> Array2<T> {
    let most = matrix.fold(T::min_positive_value(), |most, value| most.max(value.abs()));
    matrix / most
}

pub(super) fn shared_product(
    a: ArrayView2<f32>,
    b: ArrayView2<f32>,
    threads: usize,
) -> Array2<f32> {
    let mut c = Array2::zeros((a.nrows(), b.ncols()));
    let rows = ndarray::Axis(0);
    let parts = c
        .axis_chunks_iter_mut(rows, ROWS)
        .zip(a.axis_chunks_iter(rows, ROWS));
    share(threads, parts, |(c, a)| product_into(c, a, b));
    c
}
