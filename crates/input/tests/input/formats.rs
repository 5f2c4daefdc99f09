use crate::binary::{element, integers, mat, npy, ods, variable, xls, xlsx};
use crate::*;
use flate2::{Compression, write::GzEncoder};
use std::io::Write;

/// The links of the matrix with the rows 0 1 1 and 1 0 0.
const NUMBERED: [&str; 3] = ["1>2", "1>3", "2>1"];
const BY_ROW: [u8; 6] = [0, 1, 1, 1, 0, 0];
const BY_COLUMN: [u8; 6] = [0, 1, 1, 0, 1, 0];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_format_is_known_by_its_contents() {
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{TSV}")
            .encode_utf16()
            .flat_map(order)
            .collect()
    };
    let (start, end) = TSV.as_bytes().split_at(20);
    let files: [(&str, Vec<u8>); 7] = [
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("gzip", gzip(TSV.as_bytes())),
        ("gzip in blocks", [gzip(start), gzip(end)].concat()),
        ("xlsx", xlsx(&[("Links", TSV)], "")),
        ("xls", xls(("Links", TSV))),
        ("ods", ods(("Links", TSV))),
    ];
    for (format, bytes) in files {
        assert_eq!(links(target(&bytes, "")), LINKS, "{format}");
        if !format.starts_with("UTF") {
            assert!(
                target(&bytes[..bytes.len() / 2], "").is_err(),
                "half of {format}"
            );
        }
    }
}

#[test]
fn another_encoding_takes_a_key_which_the_error_names() {
    for (bytes, encoding, name) in [
        (&b"\xc1\xf7\xb8\xd0"[..], "gbk", "流感"),
        (b"M\xe9ni\xe8re", "latin-1", "Ménière"),
    ] {
        let text = [b"drug,disease\nzinc,", bytes].concat();
        refused(target(&text, ""), &["line 2", "`encoding`"]);
        assert_eq!(
            links(target(&text, &format!("encoding = '{encoding}'"))),
            [format!("zinc>{name}")]
        );
    }
    let unmarked: Vec<u8> = TSV.encode_utf16().flat_map(u16::to_le_bytes).collect();
    refused(target(&unmarked, ""), &["encoding = \"utf-16le\""]);
    assert_eq!(links(target(&unmarked, "encoding = 'utf-16le'")), LINKS);
}

#[test]
fn the_sheet_is_asked_for_only_if_several_hold_tables() {
    let offset = format!("\n\t{}", TSV.replace('\n', "\n\t"));
    let book = xlsx(
        &[
            ("Notes", "by\tAda\n"),
            ("Empty", ""),
            ("Links", &offset),
            ("Text", "a remark\n"),
        ],
        "",
    );
    assert_eq!(links(target(book, "")), LINKS);
    let book = xlsx(
        &[("2019", "drug\tdisease\nzinc\tcold\n"), ("2024", TSV)],
        "",
    );
    refused(target(&book, ""), &["`sheet`", "`2019`, `2024`"]);
    refused(target(&book, "sheet = '2025'"), &["`sheet`"]);
    assert_eq!(links(target(&book, "sheet = '2024'")), LINKS);
    assert_eq!(links(target(&book, "sheet = 1")), ["zinc>cold"]);
}

#[test]
fn a_merged_cell_stands_in_each_of_its_rows() {
    let merged = r#"<mergeCells count="1"><mergeCell ref="A2:A3"/></mergeCells>"#;
    let book = xlsx(
        &[("Links", &TSV.replace("aspirin\tgout", "\tgout"))],
        merged,
    );
    assert_eq!(links(target(book, "")), LINKS);
}

#[test]
fn a_name_that_a_spreadsheet_made_a_date_is_refused_by_row() {
    let book = xlsx(
        &[(
            "Links",
            &format!("\n{}", TSV.replace("codeine", "@2024-09-02")),
        )],
        "",
    );
    refused(target(book, ""), &["line 5", "date"]);
}

#[test]
fn numpy_arrays_of_any_number_type_and_order_are_read() {
    let doubles = BY_ROW.map(|value| f64::from(value).to_le_bytes()).concat();
    let shorts = BY_COLUMN
        .map(|value| i16::from(value).to_be_bytes())
        .concat();
    for array in [
        npy("<f8", false, "(2, 3)", &doubles),
        npy(">i2", true, "(2, 3)", &shorts),
        npy("|b1", false, "(2, 3)", &BY_ROW),
        npy("|u1", false, "(3, 2)", &[1, 2, 1, 3, 2, 1]),
        npy("|u1", false, "(2, 3)", &[1, 1, 2, 2, 3, 1]),
    ] {
        assert_eq!(links(target(array, "")), NUMBERED);
    }
    refused(
        target(npy("|O", false, "(5,)", b"\x80\x03"), ""),
        &["pickled"],
    );
    refused(
        target(npy("<f8", false, "(2, 3)", &doubles[..40]), ""),
        &["cut short"],
    );
    refused(
        target(npy("|u1", false, "(1, 2, 3)", &BY_ROW), ""),
        &["3 dimensions"],
    );
}

#[test]
fn matlab_matrices_are_read_dense_or_sparse() {
    let dense = |name| variable(name, 6, [2, 3], &[element(2, &BY_COLUMN)]);
    let ones = element(9, &[1f64.to_le_bytes(); 3].concat());
    let sparse = variable(
        "S",
        5,
        [2, 3],
        &[integers(&[1, 0, 0]), integers(&[0, 1, 2, 3]), ones],
    );
    let count = variable("n", 6, [1, 1], &[element(2, &[3])]);
    assert_eq!(links(target(mat(&[count, dense("A")]), "")), NUMBERED);
    let both = mat(&[dense("A"), sparse]);
    refused(target(&both, ""), &["`variable`", "`A`, `S`"]);
    assert_eq!(links(target(&both, "variable = 'S'")), NUMBERED);
    refused(
        target(&both[..both.len() - 9], "variable = 'S'"),
        &["cut short"],
    );
    refused(
        target(format!("{:124}\0\x02IM", "MATLAB 7.3 MAT-file"), ""),
        &["save -v7"],
    );
}

#[test]
fn a_file_that_is_not_the_data_is_named_for_what_it_is() {
    refused(
        target(
            "version https://git-lfs.github.com/spec/v1\noid sha256:4d\n",
            "",
        ),
        &["Git LFS"],
    );
    refused(
        target("\n<!DOCTYPE html>\n<html lang=\"en\">\n", ""),
        &["web page"],
    );
    refused(target(b"\x80\x04\x95", ""), &["pickle"]);
    refused(
        target("%%MatrixMarket matrix\n2 2 1\n1 1 1\n", ""),
        &["Matrix Market"],
    );
}

#[test]
fn sizes_past_the_limits_are_refused_before_they_are_read() {
    refused(
        target(npy("<f8", false, "(100000, 100000)", &[]), ""),
        &["limit of 500000000 pairs"],
    );
    refused(
        target(mat(&[variable("S", 5, [1 << 20; 2], &[])]), ""),
        &["limit of 500000000 pairs"],
    );
    let diagonal: String = (0..23_000).map(|nth| format!("{nth} {nth}\n")).collect();
    refused(target(diagonal, ""), &["limit of 500000000 pairs"]);
    let column: String = (1..=200_001).map(|nth| format!("{nth} 1\n")).collect();
    refused(
        target(column, ""),
        &["line 200001", "limit of 200000 entities"],
    );
    let folder = Folder::with(&[]);
    fs::File::create(folder.path("links"))
        .unwrap()
        .set_len(3 << 30)
        .unwrap();
    refused(folder.read(""), &["limit of 2000000000 bytes"]);
}
