//! Which training links are hidden together.

use super::Stacked;
use super::situation::{Degrees, Situation};
use linkfold_study::{Links, Pair, Seed};
use rand::seq::SliceRandom;

/// No further part is hidden once this many links have been.
pub(super) const ENOUGH_LINKS: usize = 40_000;
/// A cold situation has less to learn, and starts no further repeat after this many.
const ENOUGH_COLD_LINKS: usize = 2_000;

/// One turn of hiding.
pub(super) struct Part {
    pub hidden: Vec<Pair>,
    /// The entities whose links those are, sorted; none on a warm side.
    pub emptied: [Vec<usize>; 2],
    pub seed: Seed,
}

impl Stacked {
    /// Deals out the links, or on a cold side the linked entities, once for each repeat.
    pub(super) fn split(&self, links: &Links, situation: Situation, seed: Seed) -> Vec<Part> {
        // With both sides cold, only the links between the emptied entities are learnt from.
        let count = match situation.cold {
            [true, true] => self.parts.isqrt().max(2),
            _ => self.parts,
        } as usize;
        let mut entities = Degrees::of(links).block(Situation::WARM).0;
        let mut pairs = links.pairs().to_vec();
        let (mut parts, mut so_far) = (Vec::new(), 0);
        for repeat in 0..self.repeats {
            if situation != Situation::WARM && so_far >= ENOUGH_COLD_LINKS {
                break;
            }
            let seed = situation.seed(seed).derive("repeat", repeat.into());
            let rng = &mut seed.rng("split");
            pairs.shuffle(rng);
            entities.iter_mut().for_each(|side| side.shuffle(rng));
            for nth in 0..count {
                let emptied = [0, 1].map(|side| match situation.cold[side] {
                    true => dealt(&entities[side], nth, count),
                    false => Vec::new(),
                });
                let hidden = match situation {
                    Situation::WARM => dealt(&pairs, nth, count),
                    _ => touching(links, &emptied),
                };
                if so_far < ENOUGH_LINKS && !hidden.is_empty() {
                    so_far += hidden.len();
                    let seed = seed.derive("part", nth as u64);
                    parts.push(Part {
                        hidden,
                        emptied,
                        seed,
                    });
                }
            }
        }
        parts
    }
}

/// The `nth` of `count` hands, sorted.
fn dealt<T: Copy + Ord>(deck: &[T], nth: usize, count: usize) -> Vec<T> {
    let mut hand: Vec<T> = deck.iter().copied().skip(nth).step_by(count).collect();
    hand.sort_unstable();
    hand
}

fn touching(links: &Links, [rows, columns]: &[Vec<usize>; 2]) -> Vec<Pair> {
    let touches = |link: &Pair| {
        let (row, column) = link.cell();
        rows.binary_search(&row).is_ok() || columns.binary_search(&column).is_ok()
    };
    links.pairs().iter().copied().filter(touches).collect()
}
