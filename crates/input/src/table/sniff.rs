//! Which separator a text has, judged by the lines at its start and at its end.

use super::{Expect, Separator, number, whole};
use crate::error::{Result, needs};

const SAMPLE: usize = 60;

pub fn separator(text: &str, skip: usize, expect: Expect) -> Result<Separator> {
    let lines = sample(text, skip);
    let bare: Vec<String> = lines.iter().map(|line| without_quoted(line)).collect();
    let holding = |byte: u8| {
        let holds = |line: &&String| line.trim_end_matches(' ').as_bytes().contains(&byte);
        bare.iter().filter(holds).count()
    };
    // Title lines may outnumber the lines of a tiny table, but they do not end the file.
    let is_common = |&byte: &u8| {
        let holds = |line: &String| line.as_bytes().contains(&byte);
        let frames = bare.iter().rev().take(2).all(holds)
            || (holding(byte) * 2 == bare.len() && bare.first().is_some_and(holds));
        holding(byte) * 2 > bare.len() || (holding(byte) >= 2 && frames && bare.len() < 12)
    };
    let is_padding = |line: &String| !line.trim_end().contains('\t');
    let is_padded = bare.iter().all(is_padding) && b",;".iter().any(is_common);
    if is_common(&b'\t') && !is_padded {
        return Ok(Separator::Byte(b'\t'));
    }
    let common: Vec<u8> = b";,|".iter().copied().filter(is_common).collect();
    if expect == Expect::Names {
        return Ok(of_names(&bare, &common));
    }
    match common[..] {
        [] => Ok(of_aligned(&lines)),
        [b','] if has_spaced_decimal_commas(&bare) => Ok(Separator::Spaces),
        [byte] => Ok(Separator::Byte(byte)),
        _ => steadiest(&bare, &common),
    }
}

fn sample(text: &str, skip: usize) -> Vec<&str> {
    let mut rest = text;
    for _ in 0..skip {
        let Some((_, later)) = rest.split_once('\n').or_else(|| rest.split_once('\r')) else {
            break;
        };
        rest = later;
    }
    let telling = |line: &&str| !line.trim().is_empty() && !line.starts_with(['#', '`']);
    let mut lines = rest.split(['\n', '\r']).filter(telling);
    let mut sample: Vec<&str> = lines.by_ref().take(SAMPLE).collect();
    let last: Vec<&str> = lines.rev().take(SAMPLE).collect();
    sample.extend(last.into_iter().rev());
    match sample.is_empty() {
        true => rest.lines().take(SAMPLE).collect(),
        false => sample,
    }
}

fn without_quoted(line: &str) -> String {
    let parts: Vec<&str> = line.split('"').collect();
    match parts.len() % 2 {
        0 => line.to_owned(),
        _ => parts.into_iter().step_by(2).collect::<Vec<_>>().join("q"),
    }
}

/// The commonest of the counts, the largest one in a tie, and how often it occurs.
pub fn commonest(counts: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts: Vec<usize> = counts.collect();
    counts.sort_unstable();
    let runs = counts.chunk_by(|a, b| a == b);
    let longest = runs.max_by_key(|run| run.len());
    longest.map_or((0, 0), |run| (run[0], run.len()))
}

/// The number of lines that hold this byte equally often.
fn steadiness(lines: &[String], byte: u8) -> usize {
    commonest(lines.iter().map(|line| line.matches(byte as char).count())).1
}

/// Whether every comma is a decimal comma, or is followed by a space as inside a name.
fn are_commas_text(lines: &[String], separator: char) -> bool {
    let is_text = |cell: &str| number(cell).is_some() || !cell.replace(", ", "").contains(',');
    (lines.iter()).all(|line| line.split(separator).all(is_text))
}

fn steadiest(lines: &[String], common: &[u8]) -> Result<Separator> {
    let best = common.iter().map(|&byte| steadiness(lines, byte)).max();
    let is_best = |byte: &u8| Some(steadiness(lines, *byte)) == best;
    let first = common[0];
    let commas_are_text = first != b',' && are_commas_text(lines, first as char);
    match common.iter().copied().filter(is_best).collect::<Vec<_>>()[..] {
        [b','] | [_, b','] if commas_are_text && !lines[0].contains(", ") => {
            Ok(Separator::Byte(first))
        }
        [byte] | [byte, b'|'] => Ok(Separator::Byte(byte)),
        [byte, b','] if commas_are_text => Ok(Separator::Byte(byte)),
        _ => Err(needs(
            "separator",
            "the lines hold more than one possible separator; set separator = \",\" or \";\"",
        )),
    }
}

fn has_spaced_decimal_commas(lines: &[String]) -> bool {
    let is_spaced = |line: &&String| {
        let is_plain = |word: &str| !word.ends_with(',') && number(word).is_some();
        let words = || line.split_ascii_whitespace();
        words().count() > 1 && words().all(|word| !word.contains(',') || is_plain(word))
    };
    lines.iter().filter(is_spaced).count() * 10 >= lines.len() * 9
}

/// For lines that only spaces divide.
fn of_aligned(lines: &[&str]) -> Separator {
    let widths = |separator: Separator| {
        let mut cells = Vec::new();
        commonest(lines.iter().map(|line| {
            separator.cells(line, &mut cells);
            cells.len()
        }))
    };
    if let Some(width) = fixed_width(lines) {
        return Separator::Width(width);
    }
    let (gaps, spaces) = (widths(Separator::Gaps), widths(Separator::Spaces));
    match gaps.0 > 1 && gaps.1 > spaces.1 {
        true => Separator::Gaps,
        false => Separator::Spaces,
    }
}

/// The width of right-aligned numbers, if some are so long that they touch the one before.
fn fixed_width(lines: &[&str]) -> Option<usize> {
    let first = lines.first()?;
    let indent = first.len() - first.trim_ascii_start().len();
    let width = indent + first[indent..].find(' ').filter(|_| indent > 0)?;
    let is_aligned =
        |cell: &[u8]| !cell.ends_with(b" ") && str::from_utf8(cell).ok().and_then(number).is_some();
    let fits = |line: &&str| {
        line.len() == first.len()
            && line.len().is_multiple_of(width)
            && line.as_bytes().chunks(width).all(is_aligned)
    };
    let touches = |line: &&str| line.split(' ').any(|word| word.len() > width);
    (lines.iter().all(fits) && lines.iter().any(touches)).then_some(width)
}

/// Names hold commas and spaces, so a list of them is split only where that is evident.
fn of_names(lines: &[String], common: &[u8]) -> Separator {
    let body = &lines[usize::from(lines.len() > 1)..];
    let is_numbered = |byte: u8| {
        let parts = |line: &'_ String| -> Option<u64> {
            whole(line.trim_start().split_once(byte as char)?.0)
        };
        let numbers: Option<std::collections::BTreeSet<u64>> = body.iter().map(parts).collect();
        numbers.is_some_and(|numbers| numbers.len() == body.len() && !body.is_empty())
    };
    for &byte in common {
        let is_steady = steadiness(body, byte) == body.len();
        if is_numbered(byte) && !is_steady {
            return Separator::First(byte);
        }
        let holding = |line: &&String| line.replace(", ", "").as_bytes().contains(&byte);
        if is_numbered(byte) || body.iter().filter(holding).count() * 10 >= body.len() * 9 {
            return Separator::Byte(byte);
        }
    }
    match is_numbered(b' ') {
        true => Separator::First(b' '),
        false => Separator::None,
    }
}
