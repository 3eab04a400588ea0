//! A baseline is what a source said when it was read, kept so that the next reading can be compared with it.

use super::{Evidence, Time};

/// One append-only row. The store does not look inside `facts`.
#[derive(Clone, Debug, PartialEq)]
pub struct Baseline {
    pub source: String,
    /// The version of the text extractor. Hashes from two extractors or selectors cannot be compared.
    pub extractor: String,
    pub selector: Option<String>,
    pub taken_at: Time,
    /// Validators, hashes and the verdict.
    pub facts: Evidence,
    /// The visible text, for URLs only.
    pub text: Option<String>,
}
