use crate::*;

const MATRIX: &str = ",flu,gout,stroke\naspirin,1,1,0\ncodeine,1,0,0\nheparin,0,0,1\n";
const LISTS: &str = "[entities]\ndrug = 'drugs'\ndisease = 'diseases'\n";

fn with_lists(matrix: &str, drugs: &str) -> Folder {
    Folder::with(&[
        ("links", matrix),
        ("drugs", drugs),
        ("diseases", "flu\ngout\nstroke\n"),
    ])
}

#[test]
fn every_ordinary_way_to_write_a_matrix_gives_the_same_links() {
    let ways = [
        ("empty corner", MATRIX.to_owned()),
        ("corner 0", format!("0{MATRIX}")),
        ("corner with the type", format!("Drug{MATRIX}")),
        ("NumPy's header", format!("# drug{MATRIX}")),
        ("no corner", MATRIX[1..].to_owned()),
        ("tabs", MATRIX.replace(',', "\t")),
        ("spaces", MATRIX.replace(',', "  ")),
        (
            "floats",
            MATRIX.replace('1', "1.0e+00").replace(",0", ",0.0"),
        ),
        (
            "decimal commas",
            MATRIX.replace(',', ";").replace('1', "1,0"),
        ),
        (
            "true and false",
            MATRIX.replace('1', "TRUE").replace('0', "FALSE"),
        ),
        ("only the links marked", MATRIX.replace('0', "")),
        ("title", format!("Table S1\nRows,3\n\n{MATRIX}")),
        ("totals", format!("{MATRIX}Total,2,1,1\n")),
        ("last column empty", MATRIX.replace('\n', ",\n")),
        (
            "turned",
            "disease\\drug,aspirin,codeine,heparin\nflu,1,1,0\ngout,1,0,0\nstroke,0,0,1\n".into(),
        ),
    ];
    for (way, text) in ways {
        assert_eq!(links(target(text, "")), LINKS, "{way}");
    }
}

#[test]
fn columns_of_text_beside_the_values_are_passed_over() {
    for text in [
        ",a,b,c,d,e,Remarks\nx,1,0,0,0,0,seen\ny,0,0,0,0,1,seen\n",
        "id,Synonym,a,b,c,d,e\nx,ex,1,0,0,0,0\ny,why,0,0,0,0,1\n",
    ] {
        assert_eq!(links(target(text, "")), ["x>a", "y>e"], "{text}");
    }
    let names_last = "a,b,c,d,e,f,\n1,0,0,0,0,0,xx\n0,0,0,0,1,0,yy\n";
    assert_eq!(links(target(names_last, "")), ["xx>a", "yy>e"]);
}

#[test]
fn numbers_along_the_sides_are_names_and_not_values() {
    assert_eq!(
        links(target("0,70,80,90\n5,1,0,0\n6,0,0,1\n", "")),
        ["5>70", "6>90"]
    );
    let pandas = ",0,1,2\n0,1,1,0\n1,1,0,0\n2,0,0,1\n3,0,0,0\n";
    let folder = with_lists(pandas, "aspirin\ncodeine\nheparin\nzinc\n");
    assert_eq!(links(folder.read(LISTS)), LINKS);
}

#[test]
fn a_matrix_with_no_names_takes_them_from_the_lists_either_way_round() {
    for matrix in [
        "1 1 0\n1 0 0\n0 0 1\n0 0 0\n",
        "1 1 0 0\n1 0 0 0\n0 0 1 0\n",
    ] {
        let study = with_lists(matrix, "aspirin\ncodeine\nheparin\nzinc\n")
            .read(LISTS)
            .unwrap();
        assert_eq!(study.dataset.target.shape(), (4, 3));
        assert_eq!(links(Ok(study)), LINKS);
    }
    let folder = with_lists("1 1 0\n1 0 0\n0 0 1\n0 0 0\n", "aspirin\ncodeine\n");
    refused(folder.read(LISTS), &["side of", "2 drugs"]);
}

#[test]
fn a_square_matrix_that_could_be_either_way_round_asks_for_rows() {
    let folder = with_lists("0 1 0\n0 0 1\n0 0 1\n", "a\nb\nc\n");
    refused(folder.read(LISTS), &["either way round", "rows = \"drug\""]);
    assert_eq!(
        links(folder.read(&format!("rows = 'drug'\n{LISTS}"))),
        ["a>gout", "b>stroke", "c>stroke"]
    );
    assert_eq!(
        links(folder.read(&format!("rows = 'disease'\n{LISTS}"))),
        ["b>flu", "c>gout", "c>stroke"]
    );
}

#[test]
fn a_similarity_shows_that_the_target_lies_the_other_way_round() {
    let turned = ",aspirin,codeine,heparin\nflu,1,1,0\ngout,1,0,0\nstroke,0,0,1\n";
    let folder = Folder::with(&[
        ("links", turned),
        ("alike", "flu,gout,0.5\nflu,stroke,0.1\n"),
    ]);
    assert_eq!(
        links(folder.read("[[similarity]]\nfile = 'alike'\nof = 'disease'")),
        LINKS
    );
}

#[test]
fn values_other_than_0_and_1_need_a_rule() {
    let counts = ",flu,gout,stroke\naspirin,2,7,0\ncodeine,1,-1,0\nheparin,0,0,3\n";
    refused(target(counts, ""), &["line 2", "`2`", "`flu`", "link_if"]);
    assert_eq!(links(target(counts, "link_if = '> 0'")), LINKS);
    let unnamed = "0 3 2 5 1\n4 0 0 2 2\n2 2 0 0 0\n";
    assert_eq!(links(target(unnamed, "link_if = '>= 4'")), ["1>4", "2>1"]);
}

#[test]
fn a_cell_that_is_no_number_is_refused_and_costs_no_row() {
    for cell in ["NaN", "inf", "n/a", "", "#DIV/0!", "about 1"] {
        refused(
            target(MATRIX.replace("codeine,1", &format!("codeine,{cell}")), ""),
            &["line 3", "`flu`"],
        );
        refused(
            target(format!("{cell},1,0,0\n1,0,0,1\n0,0,1,0\n"), ""),
            &["line 1", "column 1"],
        );
    }
    refused(target("NaN NaN NaN\n1 0 0\n0 1 0\n", ""), &["line 1"]);
    refused(
        target(MATRIX.replace("codeine,1,0,0", "codeine,1,0"), ""),
        &["line 3", "2 values"],
    );
    refused(
        target("1 0 0\n1 0\n0 1 0\n0 1 1\n", ""),
        &["line 2", "2 values"],
    );
}
