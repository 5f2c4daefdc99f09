//! A sheet of an xlsx, xls or ods workbook, written out as tab-separated text.

use super::Expect;
use crate::error::{InputError, Result, malformed, needs};
use crate::limits::FILE_BYTES;
use crate::names::fold;
use crate::spec::Pick;
use crate::words::{listed, printable, quoted};
use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Sheets};
use std::collections::BTreeMap;
use std::io::Cursor;

/// Opens the text of a date cell. Spreadsheets turn names such as `SEPT2` into dates.
pub const DATE_MARK: &str = "#DATE ";
/// Words in the names of sheets that describe the data.
const ASIDES: [&str; 8] = [
    "note", "readme", "read me", "about", "info", "legend", "licen", "cover",
];

type Book<'a> = Sheets<Cursor<&'a [u8]>>;
/// The cells that hold anything, by row and column.
type Filled = BTreeMap<(u32, u32), String>;

pub fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

fn unreadable(error: impl ToString) -> InputError {
    let cause = printable(&error.to_string());
    malformed(format!(
        "cannot read this as a workbook ({cause}); if it is an archive, unpack it first"
    ))
}

/// The sheet as text, and what to call it.
pub fn sheet(bytes: &[u8], wanted: Option<&Pick>, expect: Expect) -> Result<(String, String)> {
    if let Ok(archive) = zip::ZipArchive::new(Cursor::new(bytes)) {
        FILE_BYTES.check(archive.decompressed_size().unwrap_or(0))?;
    }
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let names = book.sheet_names();
    let chosen = match wanted {
        Some(Pick::Nth(nth)) => names.get(*nth).cloned(),
        Some(Pick::Named(name)) => names.iter().find(|own| fold(own) == fold(name)).cloned(),
        None => None,
    };
    let sheets = match (chosen, wanted) {
        (Some(name), _) => vec![(cells(&mut book, &name)?, name)],
        (None, Some(_)) => Vec::new(),
        (None, None) => data_sheets(&mut book, expect)?,
    };
    let is_only = sheets.len() == 1;
    let cause = || {
        format!(
            "set `sheet` to the one that holds the data: {}",
            listed(&names, 20)
        )
    };
    let (mut cells, name) = match sheets.into_iter().max_by_key(|(cells, _)| cells.len()) {
        Some(sheet) if is_only => sheet,
        Some((_, fullest)) => return Err(needs("sheet", cause()).likely(fullest)),
        None => return Err(needs("sheet", cause())),
    };
    fill_merged(&mut book, &name, &mut cells)?;
    Ok((as_text(&cells)?, format!("sheet {}", quoted(&name))))
}

/// The sheets that may be meant: never an empty one, and notes only if there is nothing else.
fn data_sheets(book: &mut Book, expect: Expect) -> Result<Vec<(Filled, String)>> {
    let mut sheets = Vec::new();
    for sheet in book.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            sheets.push((cells(book, &sheet.name)?, sheet.name));
        }
    }
    sheets.retain(|(cells, _)| !cells.is_empty());
    let is_data = |(cells, name): &(Filled, String)| {
        let is_aside = ASIDES.iter().any(|word| fold(name).starts_with(word));
        !is_aside && (expect == Expect::Names || columns(cells).len() > 1)
    };
    if sheets.is_empty() {
        return Err(malformed("the workbook is empty"));
    }
    if sheets.iter().any(is_data) {
        sheets.retain(is_data);
    }
    Ok(sheets)
}

fn cells(book: &mut Book, name: &str) -> Result<Filled> {
    let (mut cells, mut size) = (Vec::new(), 0);
    let mut keep = |place: (u32, u32), data: &Data| {
        let text = match data {
            Data::Empty => return Ok(()),
            Data::DateTime(_) | Data::DateTimeIso(_) => format!("{DATE_MARK}{data}"),
            _ => data.to_string(),
        };
        size += text.len() + size_of::<String>();
        cells.push((place, text));
        FILE_BYTES.check(size)
    };
    // A range is dense, so one stray cell far from the table would take gigabytes.
    if let Sheets::Xlsx(book) = book {
        let mut reader = book.worksheet_cells_reader(name).map_err(unreadable)?;
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            keep(cell.get_position(), &cell.get_value().clone().into())?;
        }
    } else {
        let range = book.worksheet_range(name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            keep((top + row as u32, left + column as u32), data)?;
        }
    }
    Ok(cells
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .collect())
}

/// A name that is merged down several rows stands in each of them.
fn fill_merged(book: &mut Book, name: &str, cells: &mut Filled) -> Result<()> {
    let merged = match book {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).map_err(unreadable)?,
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).map_err(unreadable)?,
        _ => Vec::new(),
    };
    let last_row = cells.last_key_value().map_or(0, |((row, _), _)| *row);
    let mut size = 0;
    for Dimensions { start, end } in merged {
        let Some(text) = cells.get(&start).cloned() else {
            continue;
        };
        let rows = start.0..end.0.min(last_row);
        size += rows.len() * (text.len() + size_of::<String>());
        FILE_BYTES.check(size)?;
        cells.extend(rows.map(|above| ((above + 1, start.1), text.clone())));
    }
    Ok(())
}

fn columns(cells: &Filled) -> std::ops::Range<usize> {
    let columns = || cells.keys().map(|&(_, column)| column as usize);
    columns().min().unwrap_or(0)..columns().max().map_or(0, |last| last + 1)
}

/// Rows keep their numbers as lines, and all have the width of the sheet.
fn as_text(cells: &Filled) -> Result<String> {
    let columns = columns(cells);
    let (mut text, mut line) = (String::new(), 0);
    let cells: Vec<_> = cells.iter().collect();
    for row in cells.chunk_by(|a, b| a.0.0 == b.0.0) {
        let (gap, mut at) = ((row[0].0.0 - line) as usize, columns.start);
        FILE_BYTES.check(text.len() + gap + columns.len())?;
        text.extend(std::iter::repeat_n('\n', gap));
        line = row[0].0.0;
        for &(&(_, column), cell) in row {
            text.extend(std::iter::repeat_n('\t', column as usize - at));
            at = column as usize;
            match cell.contains(['\t', '\n', '\r', '"']) {
                true => text += &format!("\"{}\"", cell.replace('"', "\"\"")),
                false => text += cell,
            }
        }
        text.extend(std::iter::repeat_n('\t', columns.end - 1 - at));
    }
    FILE_BYTES.check(text.len())?;
    Ok(text)
}
