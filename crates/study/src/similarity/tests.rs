use crate::*;
use linkfold_numeric::linalg::Meter;
use ndarray::{Array2, array};
use std::sync::Arc;

/// Rows 0 and 2 have the same links, and row 4 has none.
fn links() -> Links {
    let pairs = [(0, 0), (1, 0), (1, 1), (2, 0), (3, 2)];
    Links::new((5, 3), pairs.map(|(r, c)| Pair::new(r, c)).to_vec())
}

fn training(supplied: Vec<Supplied>) -> Training {
    let entities = [5, 3].map(|count| Entities {
        type_name: String::new(),
        names: vec![String::new(); count],
    });
    let background = Background {
        entities: entities.to_vec(),
        side_relations: Vec::new(),
        supplied,
    };
    Training::new(Arc::new(background), links())
}

/// The same value between all the covered entities.
fn constant(of: EntityType, covered: &[bool], value: f64) -> Supplied {
    let cell = |(a, b): (usize, usize)| value * f64::from(covered[a] && covered[b]);
    Supplied {
        of,
        values: Array2::from_shape_fn((covered.len(), covered.len()), cell),
        covered: covered.to_vec(),
    }
}

#[track_caller]
fn assert_close(got: &Array2<f64>, expected: &Array2<f64>) {
    assert_eq!(got.dim(), expected.dim());
    let close = (got - expected).iter().all(|gap| gap.abs() < 1e-15);
    assert!(close, "{got} is not {expected}");
}

fn column_gip() -> Array2<f64> {
    let distances = array![[0.0, 2.0, 4.0], [2.0, 0.0, 2.0], [4.0, 2.0, 0.0]];
    distances.mapv(|distance: f64| libm::exp(-distance / (5.0 / 3.0)))
}

#[test]
fn gip_falls_with_the_distance_between_profiles() {
    assert_close(&training(vec![]).gip(Axis::Columns), &column_gip());
    assert_close(&gip(&links().transposed()), &column_gip());
    assert_eq!(
        gip(&links().filtered(|_| false)),
        Array2::<f64>::ones((5, 5))
    );
}

#[test]
fn gip_between_some_entities_keeps_the_bandwidth_of_all() {
    let got = training(vec![]).gip_between(Axis::Rows, Gip::Plain, &[3, 1]);
    let far = libm::exp(-3.0);
    assert_close(&got, &array![[1.0, far], [far, 1.0]]);
}

#[test]
fn a_supplied_similarity_counts_only_where_it_covers_both_entities() {
    let training = training(vec![
        constant(EntityType::COLUMNS, &[true, true, false], 0.25),
        constant(EntityType::COLUMNS, &[false, true, false], 0.75),
    ]);
    let sums = array![[0.25, 0.25, 0.0], [0.25, 1.0, 0.0], [0.0, 0.0, 0.0]];
    let counts = array![[1.0, 1.0, 0.0], [1.0, 2.0, 0.0], [0.0, 0.0, 0.0]];
    let squashed = column_gip().mapv(|x| 1.0 / (1.0 + 9999.0 * libm::exp(-15.0 * x)));
    let combined = training.combined(Axis::Columns, Gip::Squashed);
    assert_close(&combined, &((squashed + sums) / (counts + 1.0)));
    let means = array![[0.25, 0.25, 0.0], [0.25, 0.5, 0.0], [0.0, 0.0, 0.0]];
    let mean = training.background().mean_supplied(EntityType::COLUMNS);
    assert_eq!(mean.as_ref(), Some(&means));
    let filled = column_gip() * means.mapv(|mean| f64::from(mean == 0.0)) + means;
    let got = training.supplied_or_gip_between(Axis::Columns, &[0, 1, 2]);
    assert_close(&got, &filled);
}

#[test]
fn entities_share_a_group_only_if_nothing_tells_them_apart() {
    let expected = Groups {
        of: vec![0, 1, 0, 2, 3],
        first: vec![0, 1, 3, 4],
        sizes: vec![2, 1, 1, 1],
    };
    assert_eq!(training(vec![]).groups(Axis::Rows), expected);
    let covered = constant(EntityType::ROWS, &[false, false, true, false, false], 1.0);
    assert_eq!(training(vec![covered]).groups(Axis::Rows).len(), 5);
    let fewer = training(vec![]).without(&[Pair::new(1, 1), Pair::new(3, 2)]);
    assert_eq!(fewer.groups(Axis::Rows).of, [0, 0, 0, 1, 1]);
    assert_eq!(fewer.groups(Axis::Columns).of, [0, 1, 1]);
    let leaky = fewer.leaking(Arc::new(links()));
    assert_eq!(leaky.groups(Axis::Rows), expected);
}

#[test]
fn entities_with_no_common_neighbour_take_the_similarity_of_their_neighbours() {
    let pairs = [(0, 0), (1, 0), (1, 1), (2, 1)].map(|(r, c)| Pair::new(r, c));
    let path = Links::new((5, 3), pairs.to_vec());
    let training = training(vec![]).leaking(Arc::new(path));
    let [rows, columns] = training.neighbourhoods(&Meter::new(|| true, || 1)).unwrap();
    let (near, far) = (0.5_f64.sqrt(), 1.0 / 3.0);
    let expected = array![[1.0, near, far, 0.0, 0.0], [near, 1.0, near, 0.0, 0.0]];
    assert_close(&rows.slice_move(ndarray::s![..2, ..]), &expected);
    let expected = array![[1.0, far, 0.0], [far, 1.0, 0.0], [0.0, 0.0, 0.0]];
    assert_close(&columns, &expected);
}

#[test]
fn functional_similarity_averages_the_best_matches() {
    let columns = array![[1.0, 0.5, 0.1], [0.5, 1.0, 0.4], [0.1, 0.4, 1.0]];
    let got = training(vec![]).functional(columns.view());
    let expected = array![[2.5 / 3.0, 1.0, 2.5 / 3.0, 0.9 / 3.0, 0.0]];
    assert_close(&got.slice_move(ndarray::s![1..2, ..]), &expected);
}
