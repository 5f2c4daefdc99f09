use crate::*;
use linkfold_input::{find_entity, read_evidence};
use linkfold_study::Entity;

const SIDE: &str = "[[links]]\nfile = 'side'\nbetween = ['gene', 'disease']\n";

#[test]
fn spellings_of_one_name_merge_under_the_bytewise_first() {
    let spellings = [
        "Ménière's",
        "ménière's ",
        "MÉNIÈRE’S",
        "Me\u{301}nie\u{300}re's",
        "\u{a0}Ｍénière's",
    ];
    let lines = spellings
        .iter()
        .zip(0..)
        .map(|(name, nth)| format!("d{nth}\t{name}\n"));
    let folder = Folder::with(&[(
        "links",
        &format!("drug\tdisease\n{}", lines.collect::<String>()),
    )]);
    let study = folder.read("").unwrap();
    assert_eq!(names(&study, Axis::Columns), ["Me\u{301}nie\u{300}re's"]);
    noted(&study, "Merged the spellings of 1 disease name");
    let exact = folder
        .read_whole(&format!("names = 'exact'\n{TARGET}"))
        .unwrap();
    assert_eq!(exact.dataset.target.shape(), (5, 5));
    assert!(exact.about.exact_names);
}

#[test]
fn names_that_only_look_alike_or_missing_are_kept_and_pointed_out() {
    let study = target(format!("{TSV}NA\tgout.\n"), "").unwrap();
    assert_eq!(study.dataset.target.shape(), (4, 4));
    noted(&study, "last stop: `gout`, `gout.`");
    noted(&study, "missing value: `NA`");
}

#[test]
fn nothing_depends_on_the_order_of_lines_or_on_where_files_lie() {
    let files = [
        (
            "links",
            "drug\tdisease\nb\tFlu\nA\tflu\na\tgout\nB\tflu\nc\t\n",
        ),
        (
            "side",
            "gene\tdisease\ng1\tFLU\ng2\tcold\nG1\tgout\ng3\tCold\n",
        ),
        ("drugs", "drug\nz\nb\nZ\n"),
        ("alike", "a\tb\tvalue\na\tb\t0.25\nb\ta\t0.5\nq\ta\t0.1\n"),
    ];
    let more = format!(
        "{SIDE}[entities]\ndrug = 'drugs'\n[[similarity]]\nfile = 'alike'\nof = 'drug'\nheader = true"
    );
    let reversed = Folder::with(&[]);
    for (name, text) in files {
        let mut lines: Vec<&str> = text.lines().collect();
        lines[1..].reverse();
        reversed.write(name, lines.join("\n"));
    }
    let [first, second] =
        [Folder::with(&files), reversed].map(|folder| folder.read(&more).unwrap());
    assert_eq!(first.dataset.encode(), second.dataset.encode());
    assert_eq!(first.about, second.about);
    assert!(first.about.notes.len() >= 6, "{:#?}", first.about.notes);
}

#[test]
fn a_list_adds_entities_with_no_link_and_a_side_relation_adds_none() {
    let side = "gene\tdisease\nTP53\tFLU\nTP53\tcold\n";
    let folder = Folder::with(&[
        ("links", TSV),
        ("side", side),
        ("drugs", "zinc\nAspirin\ncodeine\n"),
    ]);
    let study = folder
        .read(&format!("{SIDE}[entities]\ndrug = 'drugs'"))
        .unwrap();
    assert_eq!(
        names(&study, Axis::Rows),
        ["Aspirin", "codeine", "heparin", "zinc"]
    );
    assert_eq!(study.dataset.target.shape(), (4, 3));
    assert_eq!(
        study.dataset.background.side_relations[0].links.pairs(),
        [Pair::new(0, 0)]
    );
    noted(
        &study,
        "Added 1 drug name with links, which the list lacks: `heparin`",
    );
    noted(
        &study,
        "dropped 1 link for 1 unmatched name that the study lacks: `cold`",
    );
}

#[test]
fn a_side_file_with_no_header_is_turned_by_its_names() {
    let folder = Folder::with(&[("links", TSV), ("side", "gout\tTP53\nflu\tTP53\n")]);
    let side = folder.read(SIDE).unwrap().dataset.background.side_relations[0].clone();
    assert_eq!(side.links.pairs(), [Pair::new(0, 0), Pair::new(0, 1)]);
}

#[test]
fn a_file_that_matches_almost_no_names_is_refused() {
    let folder = Folder::with(&[
        ("links", TSV),
        ("side", "gene\tdisease\nTP53\tDOID:1\nKRAS\tDOID:2\n"),
    ]);
    refused(
        folder.read(SIDE),
        &["side: only 0 of its 2 disease names", "`DOID:1`", "`flu`"],
    );
}

fn labelled() -> (Folder, Study) {
    let labels = "disease\tname\nflu\tInfluenza\ngout\tPodagra\n";
    let folder = Folder::with(&[("links", &format!("{TSV}gout\tflu\n")), ("labels", labels)]);
    let study = folder.read("[labels]\ndisease = 'labels'").unwrap();
    (folder, study)
}

#[test]
fn labels_name_the_entities_that_have_one() {
    assert_eq!(
        labelled().1.about.labels,
        [vec![], vec!["Influenza", "Podagra", "stroke"]]
    );
}

#[test]
fn an_entity_is_found_by_name_by_label_or_by_type_and_name() {
    let study = labelled().1;
    for (name, axis, index) in [
        (" CODEINE", Axis::Rows, 1),
        ("influenza", Axis::Columns, 0),
        ("drug:gout", Axis::Rows, 2),
        ("Disease:gout", Axis::Columns, 1),
    ] {
        assert_eq!(find_entity(&study, name).unwrap(), Entity { axis, index });
    }
    refused(
        find_entity(&study, "gout"),
        &["`drug:gout`", "`disease:gout`"],
    );
    refused(find_entity(&study, "asprin"), &["did you mean `aspirin`?"]);
}

#[test]
fn evidence_is_matched_with_the_study_and_its_strangers_are_counted() {
    let (folder, study) = labelled();
    folder.write(
        "other.csv",
        "Disease,Drug\nSTROKE,codeine\nflu,zinc\nflu,aspirin\n",
    );
    let evidence = read_evidence(&study, &folder.path("other.csv")).unwrap();
    assert_eq!(
        named(&study, &evidence.pairs),
        ["aspirin>flu", "codeine>stroke"]
    );
    assert!(evidence.notes[0].contains("1 unmatched name that the study lacks: `zinc`"));
}

#[test]
fn names_of_any_length_that_differ_in_one_byte_stay_apart() {
    let mut text = "drug,disease\n".to_owned();
    for length in 1..=40 {
        let with_b = |at: usize| {
            (0..length)
                .map(|nth| if nth == at { 'b' } else { 'a' })
                .collect::<String>()
        };
        text.extend((0..=length).map(|at| with_b(at) + ",flu\n"));
    }
    assert_eq!(
        target(text, "").unwrap().dataset.target.shape(),
        ((2..=41).sum(), 1)
    );
}
