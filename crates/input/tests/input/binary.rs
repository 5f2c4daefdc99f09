//! Writes the binary formats from their specifications.

use flate2::{Compression, write::ZlibEncoder};
use std::io::{Cursor, Write};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

/// A sheet's name, and its cells as lines of tab-separated text.
pub type Sheet<'a> = (&'a str, &'a str);

fn zipped(files: &[(String, String)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, text) in files {
        zip.start_file(name.as_str(), options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn cells(text: &str) -> impl Iterator<Item = (usize, usize, &str)> {
    let rows = text.lines().enumerate();
    rows.flat_map(|(row, line)| {
        line.split('\t')
            .enumerate()
            .map(move |(column, cell)| (row, column, cell))
    })
    .filter(|(.., cell)| !cell.is_empty())
}

/// A cell that starts with `@` is a date. `after` follows the cells of each sheet.
pub fn xlsx(sheets: &[Sheet], after: &str) -> Vec<u8> {
    let (mut files, mut listed, mut targets) = (Vec::new(), String::new(), String::new());
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    for (nth, (name, text)) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet name="{name}" sheetId="{nth}" r:id="r{nth}"/>"#);
        targets += &format!(
            r#"<Relationship Id="r{nth}" Type="{kind}/worksheet" Target="worksheets/{nth}.xml"/>"#
        );
        let rows = cells(text).map(|(row, column, cell)| {
            let value = match (cell.parse::<f64>(), cell.strip_prefix('@')) {
                (Ok(_), _) => format!("><v>{cell}</v>"),
                (_, Some(date)) => format!(r#" t="d"><v>{date}</v>"#),
                _ => format!(r#" t="inlineStr"><is><t>{cell}</t></is>"#),
            };
            let (letter, row) = ((b'A' + column as u8) as char, row + 1);
            format!(r#"<row r="{row}"><c r="{letter}{row}"{value}</c></row>"#)
        });
        let sheet = format!(
            "<worksheet><sheetData>{}</sheetData>{after}</worksheet>",
            rows.collect::<String>()
        );
        files.push((format!("xl/worksheets/{nth}.xml"), sheet));
    }
    let root =
        format!(r#"<Relationship Id="r" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>"#);
    files.extend([
        (
            "_rels/.rels".into(),
            format!("<Relationships>{root}</Relationships>"),
        ),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels".into(),
            format!("<Relationships>{targets}</Relationships>"),
        ),
    ]);
    zipped(&files)
}

pub fn ods((name, text): Sheet) -> Vec<u8> {
    let cell = |cell| {
        format!(
            r#"<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>"#
        )
    };
    let row = |line: &str| {
        format!(
            "<table:table-row>{}</table:table-row>",
            line.split('\t')
                .map(|c| cell(c.to_owned()))
                .collect::<String>()
        )
    };
    let rows: String = text.lines().map(row).collect();
    let table = format!(r#"<table:table table:name="{name}">{rows}</table:table>"#);
    zipped(&[
        (
            "mimetype".into(),
            "application/vnd.oasis.opendocument.spreadsheet".into(),
        ),
        (
            "META-INF/manifest.xml".into(),
            "<manifest:manifest/>".into(),
        ),
        (
            "content.xml".into(),
            format!("<office:document-content>{table}</office:document-content>"),
        ),
    ])
}

/// BIFF8, with every cell as text.
pub fn xls((name, text): Sheet) -> Vec<u8> {
    let short = |number: usize| (number as u16).to_le_bytes();
    let record = |kind: usize, body: &[u8]| [&short(kind), &short(body.len()), body].concat();
    let begin = |kind: usize| record(0x809, &[&short(0x600)[..], &short(kind), &[0; 12]].concat());
    let globals = |sheet_at: usize| {
        let sheet = [
            &short(sheet_at)[..],
            &[0, 0, 0, 0, name.len() as u8, 0],
            name.as_bytes(),
        ]
        .concat();
        [begin(5), record(0x85, &sheet), record(0xa, &[])].concat()
    };
    let mut stream = [globals(globals(0).len()), begin(0x10)].concat();
    for (row, column, cell) in cells(text) {
        let place = [short(row), short(column), short(0), short(cell.len())].concat();
        stream.extend(record(0x204, &[&place[..], &[0], cell.as_bytes()].concat()));
    }
    stream.extend(record(0xa, &[]));
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook")
        .unwrap()
        .write_all(&stream)
        .unwrap();
    file.flush().unwrap();
    file.into_inner().into_inner()
}

pub fn npy(descriptor: &str, by_column: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if by_column { "True" } else { "False" };
    let header =
        format!("{{'descr': '{descriptor}', 'fortran_order': {order}, 'shape': {shape}, }}");
    [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{header:117}\n").as_bytes(),
        data,
    ]
    .concat()
}

pub fn element(kind: u32, data: &[u8]) -> Vec<u8> {
    let padding = vec![0; data.len().next_multiple_of(8) - data.len()];
    [
        &kind.to_le_bytes(),
        &(data.len() as u32).to_le_bytes(),
        data,
        &padding,
    ]
    .concat()
}

pub fn integers(numbers: &[u32]) -> Vec<u8> {
    element(
        5,
        &numbers
            .iter()
            .flat_map(|number| number.to_le_bytes())
            .collect::<Vec<u8>>(),
    )
}

/// A MATLAB variable of this class, compressed.
pub fn variable(name: &str, class: u32, shape: [u32; 2], parts: &[Vec<u8>]) -> Vec<u8> {
    let opening = [
        integers(&[class, 0]),
        integers(&shape),
        element(1, name.as_bytes()),
    ];
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer
        .write_all(&element(14, &[opening.concat(), parts.concat()].concat()))
        .unwrap();
    let packed = packer.finish().unwrap();
    element(15, &packed)[..8 + packed.len()].to_vec()
}

pub fn mat(variables: &[Vec<u8>]) -> Vec<u8> {
    [
        format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes(),
        variables.concat(),
    ]
    .concat()
}
