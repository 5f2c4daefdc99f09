//! A matrix as the kernel addresses it.
#![allow(unsafe_code)]

use crate::Real;

/// A pointer, and the steps to the next row and to the next column.
#[derive(Clone, Copy)]
pub(super) struct Strided<'a, T> {
    pub first: *mut T,
    pub down: isize,
    pub across: isize,
    /// The rows of a larger matrix of which this one consists.
    pub picks: Option<&'a [usize]>,
}

impl<'a, T: Real> Strided<'a, T> {
    #[inline(always)]
    pub fn new(first: *const T, strides: &[isize]) -> Self {
        Self {
            first: first.cast_mut(),
            down: strides[0],
            across: strides[1],
            picks: None,
        }
    }

    pub fn picking(self, picks: Option<&'a [usize]>) -> Self {
        Self { picks, ..self }
    }

    #[inline(always)]
    pub fn at(self, row: usize, column: usize) -> *mut T {
        let row = self.picks.map_or(row, |picks| picks[row]);
        (self.first).wrapping_offset(row as isize * self.down + column as isize * self.across)
    }

    #[inline(always)]
    pub fn from(self, row: usize, column: usize) -> Self {
        match self.picks {
            None => Self {
                first: self.at(row, column),
                ..self
            },
            Some(picks) => Self {
                first: (self.first).wrapping_offset(column as isize * self.across),
                picks: Some(&picks[row..]),
                ..self
            },
        }
    }

    /// Copies `sign` times the first `rows` × `columns` of `source` here.
    #[inline(always)]
    pub unsafe fn copy(self, source: Self, rows: usize, columns: usize, sign: T) {
        for row in 0..rows {
            let (to, from) = (self.at(row, 0), source.at(row, 0));
            for column in 0..columns as isize {
                // SAFETY: the caller says that both matrices are this large.
                unsafe {
                    *to.offset(column * self.across) = sign * *from.offset(column * source.across);
                }
            }
        }
    }
}
