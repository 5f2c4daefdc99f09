use crate::Kind;

pub(crate) fn kinds() -> Vec<Kind> {
    vec![]
}
