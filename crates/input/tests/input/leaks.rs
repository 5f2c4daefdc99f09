use crate::*;
use linkfold_input::ErrorKind;
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const GROUPS: usize = 4;

/// Links with skewed degrees, mostly within groups, and every entity with at least one.
fn network(rows: usize, columns: usize, rng: &mut ChaCha8Rng) -> Array2<f64> {
    let activity: Vec<f64> = (0..rows).map(|_| rng.random::<f64>().powi(2)).collect();
    Array2::from_shape_fn((rows, columns), |(row, column)| {
        let chance = activity[row]
            * if row % GROUPS == column % GROUPS {
                0.7
            } else {
                0.05
            };
        f64::from(rng.random_bool(chance) || row % columns == column)
    })
}

fn square(count: usize, mut value: impl FnMut(usize, usize) -> f64) -> Array2<f64> {
    let half = Array2::from_shape_fn(
        (count, count),
        |(a, b)| if a < b { value(a, b) } else { 0.0 },
    );
    &half + &half.t() + Array2::<f64>::eye(count)
}

fn gip(links: &Array2<f64>, bandwidth: f64) -> Array2<f64> {
    let mean = links.sum() / links.nrows() as f64;
    square(links.nrows(), |a, b| {
        (-bandwidth * (&links.row(a) - &links.row(b)).abs().sum() / mean).exp()
    })
}

fn best_match(links: &Array2<f64>, columns: &Array2<f64>) -> Array2<f64> {
    let set = |row: usize| (0..links.ncols()).filter(move |&column| links[(row, column)] == 1.0);
    let one_way = |a, b| {
        set(a)
            .map(|p| set(b).map(|q| columns[(p, q)]).fold(0.0, f64::max))
            .sum::<f64>()
    };
    square(links.nrows(), |a, b| {
        (one_way(a, b) + one_way(b, a)) / (set(a).count() + set(b).count()) as f64
    })
}

/// Higher within groups, by `gap`, and otherwise noise above `floor`.
fn honest(count: usize, [floor, gap, noise]: [f64; 3], rng: &mut ChaCha8Rng) -> Array2<f64> {
    square(count, |a, b| {
        floor + gap * f64::from(a % GROUPS == b % GROUPS) + noise * rng.random::<f64>()
    })
}

fn text(matrix: &Array2<f64>, decimals: usize) -> String {
    let line = |row: ndarray::ArrayView1<f64>| {
        row.iter()
            .map(|value| format!("{value:.decimals$} "))
            .collect::<String>()
    };
    matrix
        .rows()
        .into_iter()
        .map(|row| line(row) + "\n")
        .collect()
}

/// Reads the links with a similarity of the rows and, if `columns` is given, one of the columns.
fn read(
    links: &Array2<f64>,
    rows: &str,
    columns: Option<&Array2<f64>>,
    more: &str,
) -> Result<Study, InputError> {
    let folder = Folder::with(&[("links", &text(links, 0)), ("rows", rows)]);
    let second = columns.map(|columns| {
        folder.write("columns", text(columns, 6));
        "[[similarity]]\nfile = 'columns'\nof = 'disease'\n"
    });
    folder.read(&format!(
        "[[similarity]]\nfile = 'rows'\nof = 'drug'\n{}{more}",
        second.unwrap_or_default()
    ))
}

#[test]
fn a_similarity_made_from_all_links_is_refused() {
    for (seed, rows, columns) in [(1, 60, 25), (2, 220, 40), (3, 40, 30)] {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let links = network(rows, columns, rng);
        let (kernel, semantic) = (gip(&links, 1.0), honest(columns, [0.0, 0.4, 0.4], rng));
        let functional = best_match(&links, &semantic);
        let sparse = square(rows, |_, _| {
            rng.random::<f64>() * f64::from(rng.random_bool(0.3))
        });
        let dense = honest(rows, [0.05, 0.3, 0.5], rng);
        let filled_in = square(rows, |a, b| {
            if a % 3 > 0 && b % 3 > 0 {
                dense[(a, b)]
            } else {
                kernel[(a, b)]
            }
        });
        let cases = [
            ("GIP", kernel.clone(), "GIP"),
            ("GIP of another width", gip(&links, 0.3), "GIP"),
            (
                "mean with a sparse one",
                (&kernel + &sparse) / 2.0,
                "mean with the GIP",
            ),
            (
                "mean with a dense one",
                (&kernel + &dense) / 2.0,
                "mean with the GIP",
            ),
            ("GIP where another has gaps", filled_in, "GIP"),
            ("functional", functional.clone(), "functional"),
            (
                "mean of both",
                (&kernel + &functional) / 2.0,
                "all the target's links",
            ),
            (
                "mean with functional",
                (&functional + &sparse) / 2.0,
                "mean with the functional",
            ),
        ];
        for (case, matrix, words) in cases {
            for decimals in [3, 9] {
                let error = read(&links, &text(&matrix, decimals), Some(&semantic), "").err();
                let cause = error.map(|error| error.cause).unwrap_or_default();
                assert!(
                    cause.contains(words),
                    "{case}, seed {seed}, {decimals} decimals: {cause}"
                );
            }
        }
    }
}

#[test]
fn functional_similarity_is_recognised_without_the_similarity_that_it_came_from() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let links = network(200, 25, rng);
    let functional = best_match(&links, &honest(25, [0.0, 0.4, 0.4], rng));
    refused(
        read(&links, &text(&functional, 6), None, ""),
        &["rows: ", "functional", "leaky_similarities"],
    );
}

#[test]
fn an_honest_similarity_is_accepted_however_well_it_predicts() {
    let shapes = [
        [0.0, 0.0, 1.0],
        [0.1, 0.6, 0.2],
        [0.3, 0.3, 0.05],
        [0.45, 0.05, 0.05],
        [0.0, 1.0, 0.0],
        [0.25, 0.5, 0.0],
    ];
    for seed in 0..12 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (rows, columns) = [(12, 8), (30, 20), (90, 30)][seed as usize % 3];
        let links = network(rows, columns, rng);
        for shape in shapes {
            let (own, other) = (honest(rows, shape, rng), honest(columns, shape, rng));
            let refusal = read(&links, &text(&own, 2 + seed as usize % 4), Some(&other), "").err();
            assert!(refusal.is_none(), "seed {seed}, {shape:?}: {refusal:?}");
        }
    }
}

#[test]
fn leaky_similarities_lets_it_through_as_derived_from_links() {
    let links = network(30, 20, &mut ChaCha8Rng::seed_from_u64(5));
    let kernel = text(&gip(&links, 1.0), 6);
    assert_eq!(
        read(&links, &kernel, None, "derived_from_links = true")
            .err()
            .unwrap()
            .kind,
        ErrorKind::Leak
    );
    let study = read(
        &links,
        &kernel,
        None,
        "[validation]\nleaky_similarities = true",
    )
    .unwrap();
    assert_eq!(
        study.about.derived_from_links,
        ["the supplied drug similarity"]
    );
}

#[test]
fn a_side_relation_that_repeats_the_target_is_refused_under_any_type() {
    let folder = Folder::with(&[
        ("links", TSV),
        (
            "part",
            "drug,disease\naspirin,flu\ncodeine,flu\nheparin,flu\n",
        ),
    ]);
    let side = |file: &str, between: &str| {
        folder.read(&format!("[[links]]\nfile = '{file}'\nbetween = {between}"))
    };
    refused(side("links", "['drug', 'disease']"), &["repeats 4 links"]);
    refused(side("links", "['disease', 'drug']"), &["repeats 4 links"]);
    refused(
        side("links", "['compound', 'disease']"),
        &["repeats 4 links"],
    );
    refused(
        side("part", "['drug', 'disease']"),
        &["part: ", "repeats 2 links"],
    );
    folder.write("other", "drug,disease\ncodeine,gout\nheparin,flu\n");
    assert!(
        side("other", "['drug', 'disease']")
            .unwrap()
            .about
            .derived_from_links
            .is_empty()
    );
}
