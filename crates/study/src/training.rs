//! All that a model may see of a fold.

use crate::{Background, Links, Pair};
use std::sync::Arc;

/// The training links and the background. It holds no held-out link that a model could reach:
/// in the labelled leaky mode, they show only through the similarities that it serves.
#[derive(Clone)]
pub struct Training {
    background: Arc<Background>,
    links: Links,
    leaked: Option<Arc<Links>>,
}

impl Training {
    pub fn new(background: Arc<Background>, links: Links) -> Self {
        Self {
            background,
            links,
            leaked: None,
        }
    }

    /// The same, with its similarities computed from `all` links.
    pub(crate) fn leaking(self, all: Arc<Links>) -> Self {
        Self {
            leaked: Some(all),
            ..self
        }
    }

    /// Hides more links, for stacking. Similarities are rebuilt without them.
    pub fn without(&self, hidden: &[Pair]) -> Self {
        Self {
            background: self.background.clone(),
            links: self.links.without(hidden),
            leaked: self.leaked.clone(),
        }
    }

    pub fn links(&self) -> &Links {
        &self.links
    }

    pub fn background(&self) -> &Background {
        &self.background
    }

    /// The links from which similarities are derived.
    pub(crate) fn profiles(&self) -> &Links {
        self.leaked.as_deref().unwrap_or(&self.links)
    }
}
