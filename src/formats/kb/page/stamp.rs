//! A stamp is a page's own word on when it last changed.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::formats::kb::dates::leading_day;
use crate::model::Time;

/// In lower case it must open a line or a clause, or be about the page: in mid-sentence it is about something else.
static UPDATED: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"L|(?:^|[^a-zA-Z ]|(?i-u:page|document|article|post|guide)(?: was)?) *l";
    pattern(&format!(r"(?m)(?:{lead})(?i-u:ast (?:updated?|modified|edited|revised)(?: on| at)?[\s:*_]*)"))
});

/// The "Last updated …" of a text.
pub(super) fn visible(text: &str) -> Option<Time> {
    let after = |end: usize| &text[end..text.floor_char_boundary(end + 40)];
    agreed(UPDATED.find_iter(text).filter_map(|found| leading_day(after(found.end()))).map(Time::start_of))
}

/// Where stamps disagree by more than a time zone, some are about other pages, and there is no telling which.
pub(super) fn agreed(stamps: impl Iterator<Item = Time>) -> Option<Time> {
    let stamps: Vec<_> = stamps.collect();
    let (earliest, latest) = (*stamps.iter().min()?, *stamps.iter().max()?);
    (latest.days_since(earliest) <= 1).then_some(earliest)
}
