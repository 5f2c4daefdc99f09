//! What the supplied similarities and the side relations say, which no hidden link changes.

use super::votes::count_paths;
use crate::progress::meter;
use crate::{Context, ModelError};
use linkfold_study::{Background, EntityType, Links, Pair};
use ndarray::{Array1, Array2, Axis};

const SIDES: [EntityType; 2] = [EntityType::ROWS, EntityType::COLUMNS];

#[derive(Default)]
pub(in crate::trees::stacked) struct Sources {
    /// For each side, similarities within ±1: those supplied, and the cosine of each side relation.
    pub(super) kernels: [Vec<Array2<f32>>; 2],
    /// For each side, its degrees in each side relation.
    pub(super) degrees: [Vec<Array1<f32>>; 2],
    /// Rows × columns: the side relations between the two, and the paths through a third type.
    pub(super) paths: Vec<Array2<f32>>,
}

impl Sources {
    pub fn new(background: &Background, context: &Context) -> Result<Self, ModelError> {
        let meter = &meter(context, "features");
        let relations = SIDES.map(|of| relations(background, of));
        let mut sources = Self::default();
        for (side, of) in SIDES.into_iter().enumerate() {
            for supplied in background.supplied(of) {
                let largest =
                    (supplied.values).fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
                sources.kernels[side].push(supplied.values.mapv(|value| (value / largest) as f32));
            }
            for (_, links) in &relations[side] {
                let shared = count_paths(links, &links.transposed(), meter)?;
                sources.degrees[side].push(shared.diag().to_owned());
                sources.kernels[side].push(cosine(shared, links, links));
            }
        }
        for (via, from_rows) in &relations[0] {
            if *via == EntityType::COLUMNS {
                sources.paths.push(from_rows.dense());
            }
            for (_, from_columns) in relations[1].iter().filter(|other| other.0 == *via) {
                let paths = count_paths(from_rows, &from_columns.transposed(), meter)?;
                sources.paths.push(cosine(paths, from_rows, from_columns));
            }
        }
        Ok(sources)
    }
}

/// The side relations of a type, with it as their rows, and the type of their columns. One within
/// the type goes both ways and links each entity to itself, so that neighbours come out similar.
fn relations(background: &Background, of: EntityType) -> Vec<(EntityType, Links)> {
    let oriented = background.side_relations.iter().filter_map(|relation| {
        let (links, [first, second]) = (&relation.links, relation.between);
        match (first == of, second == of) {
            (true, true) => {
                let own = (0..links.shape().0).map(|entity| Pair::new(entity, entity));
                let pairs = [
                    links.pairs(),
                    links.transposed().pairs(),
                    &own.collect::<Vec<_>>(),
                ]
                .concat();
                Some((of, Links::new(links.shape(), pairs)))
            }
            (true, false) => Some((second, links.clone())),
            (false, true) => Some((first, links.transposed())),
            (false, false) => None,
        }
    });
    oriented.collect()
}

fn cosine(shared: Array2<f32>, left: &Links, right: &Links) -> Array2<f32> {
    let lengths = |links: &Links| {
        Array1::from_iter(links.by_row().map(|own| (own.len().max(1) as f32).sqrt()))
    };
    shared / lengths(left).insert_axis(Axis(1)) / lengths(right)
}

/// Bounds on the number of features, and on that of one side's kernels.
pub(in crate::trees::stacked) fn counts(background: &Background) -> (u64, u64) {
    let [rows, columns] = SIDES.map(|of| {
        let relations = background
            .side_relations
            .iter()
            .filter(|side| side.between.contains(&of));
        (background.supplied(of).count() + relations.count()) as u64
    });
    (
        33 + 11 * (rows + columns) + 2 * rows * columns,
        rows.max(columns),
    )
}
