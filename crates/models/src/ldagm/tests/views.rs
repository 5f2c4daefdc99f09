use crate::ldagm::{Fusion, Variant, features::smoothed, views::Views};
use linkfold_study::{
    Background, Entities, EntityType, Links, Pair, SideRelation, Supplied, Training,
};
use ndarray::{Array1, Array2, array, s};

fn links(cells: &[(usize, usize)]) -> Links {
    Links::new(
        (3, 3),
        cells
            .iter()
            .map(|&(row, column)| Pair::new(row, column))
            .collect(),
    )
}

fn relation(between: [usize; 2], cells: &[(usize, usize)]) -> SideRelation {
    SideRelation {
        between: between.map(EntityType),
        links: links(cells),
    }
}

fn supplied(of: usize, [a, b, c]: [f64; 3]) -> Supplied {
    Supplied {
        of: EntityType(of),
        values: array![[1.0, a, b], [a, 1.0, c], [b, c, 1.0]],
        covered: vec![true; 3],
    }
}

/// Three entities of each of three types.
fn training(side_relations: Vec<SideRelation>, supplied: Vec<Supplied>) -> Training {
    let entities = |type_name: &str| Entities {
        type_name: type_name.into(),
        names: ["a", "b", "c"].map(String::from).into(),
    };
    let background = Background {
        entities: ["lncrna", "disease", "mirna"].map(entities).into(),
        side_relations,
        supplied,
    };
    Training::new(background.into(), links(&[(0, 0), (0, 1), (1, 1), (2, 2)]))
}

/// The expected values are PyTorch's third view A, A + N(A) · A and A · N(A), times (1, …, 9).
#[test]
fn views_and_encoder_inputs_match_a_pytorch_statement() {
    #[rustfmt::skip]
    let cases = [
        (Fusion::Product, [
            [19.9318, 6.94007, 15.7106, 21.3802, 14.6571, 28.3369, 23.9558, 26.9246, 23.7945],
            [38.5161, 18.9003, 35.4018, 42.6054, 33.0737, 50.9256, 45.5884, 50.7522, 47.2829],
            [19.0597, 8.61128, 19.2275, 20.3354, 17.9238, 24.5879, 21.3065, 25.8175, 22.8163],
        ]),
        (Fusion::Elementwise, [
            [19.0682, 6.38794, 13.2814, 22.0495, 15.1226, 20.1351, 16.5923, 24.7187, 22.1552],
            [36.3946, 18.8740, 28.0997, 41.1388, 33.4492, 38.8662, 35.3585, 45.9961, 43.1331],
            [18.2895, 9.32745, 11.5103, 19.8141, 19.2781, 17.6438, 17.9712, 23.5163, 21.1777],
        ]),
    ];
    // The miRNA–disease links come in two relations that run opposite ways.
    let sides = vec![
        relation([2, 1], &[(0, 0), (1, 1), (1, 2)]),
        relation([1, 2], &[(0, 2), (2, 2)]),
        relation([0, 2], &[(0, 1), (2, 0)]),
    ];
    let training = training(sides, vec![supplied(1, [0.6, 0.1, 0.3])]);
    for (fusion, expected) in cases {
        let mut views = Views::new(&training);
        (0..2).for_each(|_| views.advance(fusion, 1));
        let view = views.adjacency();
        let inputs = [Variant::Released, Variant::Paper].map(|variant| smoothed(&view, variant, 1));
        for (matrix, expected) in [&view].into_iter().chain(&inputs).zip(expected) {
            let got = matrix.dot(&Array1::range(1.0, 10.0, 1.0));
            let errors = &got - Array1::from_iter(expected);
            assert!(errors.iter().all(|error| error.abs() < 2e-4), "{got}");
        }
    }
}

#[test]
fn a_side_type_with_no_link_to_the_columns_keeps_its_own_links_and_similarity() {
    let training = training(
        vec![relation([2, 2], &[(1, 0)])],
        vec![supplied(2, [1.0, 0.5, -1.0])],
    );
    let view = Views::new(&training).adjacency();
    let expected: Array2<f32> = array![[0.0, 1.0, 0.25], [1.0, 0.0, -0.5], [0.25, -0.5, 0.0]];
    assert_eq!(view.slice(s![6.., 6..]), expected);
}
