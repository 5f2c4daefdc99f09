//! Entities that neither the links nor any similarity can tell apart.

use crate::{Axis, Links, Training};

/// The entities of one side, grouped. The members of a group have the same links, and equal rows in
/// every similarity, so a model can work on one entity for each group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    /// The group of each entity.
    pub of: Vec<u32>,
    /// The first entity of each group, ascending.
    pub first: Vec<u32>,
    pub sizes: Vec<u32>,
}

impl Groups {
    pub fn len(&self) -> usize {
        self.first.len()
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    /// Groups the entities by class, of which there are at most `bound`.
    fn by_class(mut classes: Vec<u32>, bound: usize) -> Self {
        let mut groups = vec![None; bound];
        let (mut first, mut sizes) = (Vec::new(), Vec::new());
        for (entity, class) in (0..).zip(&mut classes) {
            *class = *groups[*class as usize].get_or_insert_with(|| {
                first.push(entity);
                sizes.push(0);
                first.len() as u32 - 1
            });
            sizes[*class as usize] += 1;
        }
        Self {
            of: classes,
            first,
            sizes,
        }
    }

    /// Splits the groups of the columns of `links` by each of its rows in turn.
    fn split_by(self, links: &Links) -> Self {
        const NO_ROW: u32 = u32::MAX;
        // For each class, the row that last split it and the class that its linked members went to.
        let mut splits = Vec::with_capacity(self.len() + links.len());
        splits.resize(self.len(), (NO_ROW, 0));
        let mut classes = self.of;
        for link in links.pairs() {
            let class = &mut classes[link.column as usize];
            if splits[*class as usize].0 != link.row {
                splits[*class as usize] = (link.row, splits.len() as u32);
                splits.push((NO_ROW, 0));
            }
            *class = splits[*class as usize].1;
        }
        Self::by_class(classes, splits.len())
    }
}

impl Training {
    /// An entity that a supplied similarity covers is a group of its own.
    pub fn groups(&self, axis: Axis) -> Groups {
        let count = self.background().count(axis);
        let mut classes = vec![0; count];
        for supplied in self.background().supplied(axis) {
            for ((own, class), &covered) in (1..).zip(&mut classes).zip(&supplied.covered) {
                *class = if covered { own } else { *class };
            }
        }
        let split = |groups: Groups, links: &Links| match axis {
            _ if groups.len() == count => groups,
            Axis::Rows => groups.split_by(&links.transposed()),
            Axis::Columns => groups.split_by(links),
        };
        let groups = split(Groups::by_class(classes, count + 1), self.links());
        if std::ptr::eq(self.profiles(), self.links()) {
            groups
        } else {
            split(groups, self.profiles())
        }
    }
}
