//! Entities that a file gives by their place in a list, counted from 0 or from 1.

use super::{Catalog, spellings};
use crate::Map;
use crate::error::{InputError, Result, mismatch, needs};
use crate::shape::{Keys, Roster};
use crate::table::whole;
use crate::words::counted;

#[derive(Clone)]
pub struct Listing {
    length: usize,
    /// The place of each number, if the list numbers its names.
    places: Option<Map<u64, u32>>,
    /// False for the rows of a matrix with no names, which are called 1, 2, ….
    has_names: bool,
}

/// Where the largest index lies in a list; later ones suit it better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Beyond,
    Within,
    End,
}

impl Listing {
    /// With the names in the list's order, which is that of their numbers if those leave no gap.
    pub fn of(
        Roster {
            mut names, numbers, ..
        }: Roster,
    ) -> (Self, Vec<String>) {
        let places = numbers.map(|numbers| {
            let mut lines: Vec<_> = numbers.into_iter().zip(names.drain(..)).collect();
            if lines
                .iter()
                .all(|(number, _)| *number <= lines.len() as u64)
            {
                lines.sort_unstable();
            }
            let numbers: Vec<u64>;
            (numbers, names) = lines.into_iter().unzip();
            numbers.into_iter().zip(0..).collect()
        });
        let listing = Self {
            length: names.len(),
            places,
            has_names: true,
        };
        (listing, names)
    }

    pub fn unnamed(length: usize) -> Self {
        Self {
            length,
            places: None,
            has_names: false,
        }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// A stated base overrides the list's own numbers.
    fn place(&self, index: u64, base: Option<u64>) -> Option<u32> {
        match (&self.places, base) {
            (Some(places), None) => places.get(&index).copied(),
            _ => (index.checked_sub(base?))
                .filter(|&place| place < self.length as u64)
                .map(|place| place as u32),
        }
    }
}

fn evident_base(indices: &[u64], length: usize) -> Option<u64> {
    let has = |index| indices.contains(&index);
    has(0).then_some(0).or(has(length as u64).then_some(1))
}

/// The base that a file's indices show, if it states none. A file has one base for both its sides.
pub fn common_base(stated: Option<u64>, sides: [(&Catalog, &Keys); 2]) -> Result<[Option<u64>; 2]> {
    let counted = sides.map(|(catalog, keys)| {
        let listing = catalog
            .listing
            .as_ref()
            .filter(|listing| listing.places.is_none())?;
        Some(evident_base(&catalog.indices(keys)?, listing.length))
    });
    let has_zero = |(catalog, keys): &(&Catalog, &Keys)| {
        catalog.listing.is_none() && spellings(keys).iter().any(|name| name == "0")
    };
    let evident = match counted.map(Option::flatten) {
        _ if stated.is_some() => return Ok([stated; 2]),
        [Some(first), Some(second)] if first != second => {
            return Err(mismatch(
                "one column has the index 0, and the other the length of its list; \
                 do the lists in [entities] have all their names, and no more?",
            ));
        }
        [first, second] => first.or(second).or(sides.iter().any(has_zero).then_some(0)),
    };
    Ok(counted.map(|side| side.and(evident)))
}

impl Catalog {
    /// The keys as indices, unless they are names, or numbers that the list has as names.
    fn indices(&self, keys: &Keys) -> Option<Vec<u64>> {
        let (Keys::Spelt(names), Some(listing)) = (keys, &self.listing) else {
            return None;
        };
        let indices: Vec<u64> = names
            .iter()
            .map(|name| whole(name))
            .collect::<Option<_>>()?;
        let is_known = |index: &&u64| self.entry(&index.to_string()).is_some();
        let known = (indices.iter().filter(is_known).count()).max(
            names
                .iter()
                .filter(|name| self.entry(name).is_some())
                .count(),
        );
        let is_in_range =
            listing.places.is_some() || indices.iter().all(|&i| i <= listing.length as u64);
        let are_names = known * 2 > indices.len() || (known > 0 && !is_in_range);
        (!listing.has_names || !are_names).then_some(indices)
    }

    /// The entries of keys that are positions or indices; `None` for names.
    pub(super) fn by_index(
        &self,
        keys: &Keys,
        base: Option<u64>,
    ) -> Result<Option<Vec<Option<u32>>>> {
        let type_name = &self.type_name;
        let Some(listing) = &self.listing else {
            return match *keys {
                Keys::Positions(count) => self.by_own_number(count, base).map(Some),
                Keys::Spelt(_) => Ok(None),
            };
        };
        let length = counted(listing.length, type_name);
        if let Keys::Positions(count) = *keys {
            return match count == listing.length {
                true => Ok(Some((0..count as u32).map(Some).collect())),
                false => Err(mismatch(format!(
                    "the matrix has no names and a side of {count}, but the study has {length}"
                ))),
            };
        }
        let Some(indices) = self.indices(keys) else {
            return Ok(None);
        };
        let base = match listing.places {
            Some(_) => base,
            None => Some(
                base.or(evident_base(&indices, listing.length))
                    .map_or_else(|| self.base_of_unevident(&indices, listing.length), Ok)?,
            ),
        };
        let place = |&index: &u64| {
            let place = listing
                .place(index, base)
                .ok_or_else(|| self.out_of_range(index, base));
            place.map(Some)
        };
        indices.iter().map(place).collect::<Result<_>>().map(Some)
    }

    fn base_of_unevident(&self, indices: &[u64], length: usize) -> Result<u64> {
        Err(match indices.iter().max() {
            Some(&index) if index > length as u64 => self.out_of_range(index, None),
            _ => self.unknown_base(),
        })
    }

    fn out_of_range(&self, index: u64, base: Option<u64>) -> InputError {
        let length = self.listing.as_ref().map_or(0, Listing::len);
        let from = base
            .map(|base| format!(", counted from {base}"))
            .unwrap_or_default();
        mismatch(format!(
            "the index {index} is not in the list of {}{from}; check the order of `between`, \
             and `index_from`",
            counted(length, &self.type_name)
        ))
    }

    fn unknown_base(&self) -> InputError {
        let cause = format!(
            "the {} indices may count from 0 or from 1; set `index_from = 0` or `index_from = 1`",
            self.type_name
        );
        needs("index_from", cause).likely(1)
    }

    /// The entities' names as numbers, if they all are.
    fn own_numbers(&self) -> Option<Vec<u64>> {
        self.entries.iter().map(|entry| whole(&entry.key)).collect()
    }

    /// Without a list, the rows of a matrix with no names fit only entities that are numbers.
    fn by_own_number(&self, count: usize, base: Option<u64>) -> Result<Vec<Option<u32>>> {
        let numbers = self.own_numbers();
        let numbers = numbers.filter(|numbers| numbers.iter().all(|&n| n <= count as u64));
        let type_name = &self.type_name;
        let numbers = numbers.ok_or_else(|| {
            mismatch(format!(
                "the matrix has no names, so the order of its {count} rows or columns is unknown; \
                 list them in that order in a file, and name it as `{type_name}` in [entities]"
            ))
        })?;
        let base = base.or(evident_base(&numbers, count));
        let base = base.ok_or_else(|| self.unknown_base())?;
        let entry = |place: u64| self.entry(&(base + place).to_string());
        Ok((0..count as u64).map(entry).collect())
    }

    /// How the keys lie in the list, if they are indices.
    pub fn reach(&self, keys: &Keys) -> Option<Reach> {
        let (listing, indices) = (self.listing.as_ref()?, self.indices(keys)?);
        let last_place = |base| {
            let mut places = indices.iter().map(|&index| listing.place(index, base));
            places.try_fold(0, |last, place| Some(place?.max(last)))
        };
        Some(
            match [None, Some(0), Some(1)]
                .into_iter()
                .filter_map(last_place)
                .max()
            {
                None => Reach::Beyond,
                Some(last) if last as usize + 1 < listing.length => Reach::Within,
                Some(_) => Reach::End,
            },
        )
    }

    /// [`Catalog::fit`] for positions and indices.
    pub(super) fn index_fit(&self, keys: &Keys) -> Option<f64> {
        let fits = match (keys, &self.listing) {
            (&Keys::Positions(count), Some(listing)) => count == listing.length,
            (&Keys::Positions(count), None) => {
                let largest = self
                    .own_numbers()
                    .and_then(|numbers| numbers.into_iter().max());
                largest.is_some_and(|largest| (count as u64).wrapping_sub(largest) <= 1)
            }
            (Keys::Spelt(_), _) => self.reach(keys)? != Reach::Beyond,
        };
        Some(f64::from(u8::from(fits)))
    }
}
