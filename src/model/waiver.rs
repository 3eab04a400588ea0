//! A waiver is a reviewed decision, kept in `driftbook.toml`, to accept one finding.

use super::{Day, FindingId, Rule, Time};

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Waiver {
    pub rule: Rule,
    pub path: Option<String>,
    pub subject: String,
    pub reason: String,
    /// The last day on which it holds.
    pub until: Option<Day>,
    /// Its line in `driftbook.toml`.
    #[serde(skip)]
    pub line: u32,
}

impl Waiver {
    pub fn finding_id(&self) -> FindingId {
        FindingId::of(self.rule, self.path.as_deref(), &self.subject)
    }

    pub fn holds_at(&self, now: Time) -> bool {
        self.until.is_none_or(|until| now.day() <= until)
    }
}
