//! Writes the example's data files: `cargo run --release --example generate -- examples/data`.

use linkfold_study::synthetic::Network;
use linkfold_study::{Entities, EntityType, Links};
use std::{fs, io, path::PathBuf};

const NETWORK: Network = Network {
    counts: [72, 48, 36],
    groups: 6,
    within: 0.55,
    between: 0.02,
    skew: 0.7,
};

fn main() -> io::Result<()> {
    let folder: PathBuf = std::env::args_os().nth(1).unwrap_or(".".into()).into();
    let dataset = NETWORK.generate(1);
    let background = &dataset.background;
    let write =
        |name: String, lines: Vec<String>| fs::write(folder.join(name), lines.join("\n") + "\n");

    for Entities { type_name, names } in &background.entities {
        write(format!("{type_name}s.txt"), names.clone())?;
    }
    let link_list = |between: [EntityType; 2], links: &Links| {
        let [rows, columns] = between.map(|of| background.entities(of));
        let mut lines = vec![format!("{}\t{}", rows.type_name, columns.type_name)];
        for (row, column) in links.pairs().iter().map(|link| link.cell()) {
            lines.push(format!("{}\t{}", rows.names[row], columns.names[column]));
        }
        write(
            format!("{}_{}.tsv", rows.type_name, columns.type_name),
            lines,
        )
    };
    link_list([EntityType::ROWS, EntityType::COLUMNS], &dataset.target)?;
    for side in &background.side_relations {
        link_list(side.between, &side.links)?;
    }
    for matrix in &background.supplied {
        let Entities { type_name, names } = background.entities(matrix.of);
        let mut lines = vec![format!("{type_name}\t{}", names.join("\t"))];
        for (name, row) in names.iter().zip(matrix.values.rows()) {
            let values: Vec<String> = row.iter().map(f64::to_string).collect();
            lines.push(format!("{name}\t{}", values.join("\t")));
        }
        write(format!("{type_name}_similarity.tsv"), lines)?;
    }
    Ok(())
}
