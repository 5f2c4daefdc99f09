//! The files through which a program gets a fold and returns its scores.

use linkfold_models::ModelError;
use linkfold_study::{Axis, EntityType, Gip, Seed, Setting, Training};
use ndarray::{Array2, ArrayView2};
use ndarray_npy::{ViewNpyError, ViewNpyExt};
use rand::RngExt;
use serde::Deserialize;
use serde_json::json;
use std::{fmt::Display, fs, path::Path};

pub(crate) const PROTOCOL: u32 = 1;

/// `program.json`.
#[derive(Deserialize)]
pub(crate) struct Declaration {
    protocol: u32,
    pub version: String,
    /// Whether the program can stay up and fork for each fold.
    #[serde(default)]
    pub forks: bool,
}

/// Turns an error into a failed fold: "`doing`: the error".
pub(crate) fn failed<E: Display>(doing: impl Display) -> impl FnOnce(E) -> ModelError {
    move |error| ModelError::Failed(format!("{doing}: {error}"))
}

pub(crate) fn read_declaration(folder: &Path) -> Result<Declaration, ModelError> {
    let bytes = fs::read(folder.join("program.json")).map_err(failed(
        "the program wrote no program.json (in Python, is `score` decorated with @linkfold.model?)",
    ))?;
    let declared: Declaration = serde_json::from_slice(&bytes).map_err(failed("program.json"))?;
    match declared.protocol {
        PROTOCOL => Ok(declared),
        other => Err(ModelError::Failed(format!(
            "the program speaks protocol {other}, and this linkfold speaks {PROTOCOL}"
        ))),
    }
}

/// A script can be edited while a worker runs, so it declares itself again with each fold.
pub(crate) fn check_version(folder: &Path, first: &Declaration) -> Result<(), ModelError> {
    match read_declaration(folder)?.version {
        version if version == first.version => Ok(()),
        version => Err(ModelError::Failed(format!(
            "the program was version {} when the worker started, and is now {version}",
            first.version
        ))),
    }
}

/// Leaves nothing in `folder` but this fold.
pub(crate) fn write_fold(
    folder: &Path,
    setting: &Setting,
    training: &Training,
    seed: Seed,
) -> Result<(), ModelError> {
    let unwritable = "cannot write the fold to the temporary folder (TMPDIR)";
    (fs::remove_dir_all(folder).and_then(|()| fs::create_dir(folder)))
        .map_err(failed(unwritable))?;
    let save = |stem: &str, matrix: Array2<f64>| {
        let file = format!("{stem}.npy");
        ndarray_npy::write_npy(folder.join(&file), &matrix).map_err(failed(unwritable))?;
        Ok::<_, ModelError>(file)
    };
    save("links", training.links().dense())?;
    for (side, axis) in [("row", Axis::Rows), ("column", Axis::Columns)] {
        save(&format!("{side}_gip"), training.gip(axis))?;
        save(
            &format!("{side}_similarity"),
            training.combined(axis, Gip::Plain),
        )?;
    }

    let background = training.background();
    let type_name = |of: EntityType| &background.entities(of).type_name;
    let mut side_relations = Vec::new();
    for (index, side) in background.side_relations.iter().enumerate() {
        let file = save(&format!("side_{index}"), side.links.dense())?;
        side_relations.push(json!({"between": side.between.map(type_name), "file": file}));
    }
    let mut supplied = Vec::new();
    for (index, matrix) in background.supplied.iter().enumerate() {
        let values = Array2::from_shape_fn(matrix.values.dim(), |(a, b)| {
            if matrix.covered[a] && matrix.covered[b] {
                matrix.values[(a, b)]
            } else {
                f64::NAN
            }
        });
        let file = save(&format!("supplied_{index}"), values)?;
        supplied.push(json!({"of": type_name(matrix.of), "file": file}));
    }
    let entities = background.entities.iter();
    let mut parameters = setting.parameters.clone();
    parameters.remove(Setting::TIME_LIMIT);
    let fold = json!({
        "protocol": PROTOCOL,
        // R's seeds are signed 32-bit integers.
        "seed": seed.rng("program").random_range(0..i32::MAX),
        "parameters": parameters,
        "entities": entities.map(|e| json!({"type": e.type_name, "names": e.names})).collect::<Vec<_>>(),
        "side_relations": side_relations,
        "supplied": supplied,
    });
    fs::write(folder.join("fold.json"), fold.to_string()).map_err(failed(unwritable))
}

/// The program's scores, if they have the right shape and are finite.
pub(crate) fn read_scores(folder: &Path, training: &Training) -> Result<Array2<f64>, ModelError> {
    let bytes =
        fs::read(folder.join("scores.npy")).map_err(failed("the program wrote no scores.npy"))?;
    // A view allocates nothing, whatever shape the header claims.
    let scores = match ArrayView2::<f64>::view_npy(&bytes) {
        Err(ViewNpyError::WrongDescriptor(_)) => {
            ArrayView2::<f32>::view_npy(&bytes).map(|view| view.mapv(f64::from))
        }
        view => view.map(|view| view.to_owned()),
    };
    let scores = scores.map_err(failed("the scores are not a matrix of float64 or float32"))?;
    linkfold_study::rankable(scores, training.background())
        .map(|(scores, _)| scores)
        .map_err(|flaw| ModelError::Failed(flaw.to_string()))
}
