//! `link_if`: which values mark a link.

use crate::names::fold;
use crate::table::number;
use std::cmp::Ordering::{self, Equal, Greater, Less};

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// Every line of a list is a link, whatever its values.
    Any,
    Compare(Comparison),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// A name or a number; empty for the file's only column of values.
    pub column: String,
    accepted: &'static [Ordering],
    operand: Operand,
}

#[derive(Clone, Debug, PartialEq)]
enum Operand {
    Number(f64),
    /// Folded.
    Text(String),
}

const OPERATORS: [(&str, &[Ordering]); 7] = [
    (">=", &[Greater, Equal]),
    ("<=", &[Less, Equal]),
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    (">", &[Greater]),
    ("<", &[Less]),
    ("=", &[Equal]),
];

impl Rule {
    pub fn parse(text: &str) -> Option<Self> {
        if text.trim() == "any" {
            return Some(Self::Any);
        }
        let (column, rest) = text.split_at(text.find(['<', '>', '=', '!'])?);
        let (operator, accepted) = OPERATORS.iter().find(|(sign, _)| rest.starts_with(sign))?;
        let operand = rest[operator.len()..].trim();
        let is_order = operator.starts_with(['<', '>']);
        let operand = match number(operand) {
            Some(value) => Operand::Number(value),
            None if is_order || operand.is_empty() || operand.contains(['<', '>', '=']) => {
                return None;
            }
            None => Operand::Text(fold(operand.trim_matches(['\'', '"']))),
        };
        Some(Self::Compare(Comparison {
            column: column.trim().to_owned(),
            accepted,
            operand,
        }))
    }
}

impl Comparison {
    /// `None` if the rule compares text.
    pub fn of_number(&self, value: f64) -> Option<bool> {
        match self.operand {
            Operand::Number(operand) => Some(self.accepted.contains(&value.partial_cmp(&operand)?)),
            Operand::Text(_) => None,
        }
    }

    /// The error says what is wrong with the cell.
    pub fn of_cell(&self, cell: &str) -> Result<bool, &'static str> {
        if let Operand::Text(operand) = &self.operand {
            return Ok(self.accepted.contains(&fold(cell).cmp(operand)));
        }
        let verdict = |cell: &str| self.of_number(number(cell)?);
        let holds = verdict(cell).ok_or("is not a number")?;
        let may_be_thousands = (cell.trim().trim_start_matches('-').split_once(','))
            .is_some_and(|(head, tail)| head.len() <= 3 && head != "0" && tail.len() == 3);
        if may_be_thousands && verdict(&cell.replace(',', "")) != Some(holds) {
            return Err("may have a decimal comma or a thousands comma");
        }
        Ok(holds)
    }
}
