//! Users' own programs as models. `docs/external.md` specifies the exchange.

mod exchange;
mod offer;
mod process;
mod slot;

pub use offer::{Offer, OfferError, Programs};
pub use slot::Slot;
