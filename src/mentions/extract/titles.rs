//! What the head of a column, a comment in a sample or the start of an item says of all that comes under it.

use super::cues::{has, starts, words};
use super::mention::Stance;
use super::wording::{BAD_TITLES, GONE_TITLES, REACH};

#[rustfmt::skip]
const OLD_COLUMNS: &[&str] = &[
    "before", "old", "was", "previous", "legacy", "from", "avoid", "dont", "do not", "instead of",
];
const OLD_CAPTIONS: &[&str] = &["before", "old", "previously", "legacy", "instead of", "dont", "do not", "avoid"];
const NEW_CAPTIONS: &[&str] = &["after", "new", "now", "good", "correct", "do", "use", "recommended"];
const SKETCHES: &[&str] = &["pseudocode", "pseudo-code", "pseudo code", "hypothetical", "not guaranteed to exist"];

/// Whether the head of a table's column says that its cells are what used to be, or what to avoid.
pub fn disowns_column(head: &str) -> bool {
    let head = words(head);
    starts(&head, OLD_COLUMNS) || starts(&head, BAD_TITLES) || has(&head, GONE_TITLES)
}

/// What a comment such as `// Before` or `# Good` says of the lines that it heads, if anything.
pub fn caption(comment: &str) -> Option<Stance> {
    let comment = words(Some(comment).filter(|comment| (1..REACH).contains(&comment.len()))?);
    let is_old = starts(&comment, OLD_CAPTIONS) && !starts(&comment, &["before you", "before the", "before running"]);
    if is_old || starts(&comment, BAD_TITLES) || has(&comment, &["deprecated", "no longer"]) {
        return Some(Stance::Forbidden);
    }
    starts(&comment, NEW_CAPTIONS).then_some(Stance::Asserted)
}

/// Whether a comment says that the rest of its sample is no real code.
pub fn calls_it_a_sketch(comment: &str) -> bool {
    (1..REACH).contains(&comment.len()) && has(&words(comment), SKETCHES)
}

/// Whether a heading is the number of a release, as in a list of changes, or a range of releases that has ended.
pub fn is_release(heading: &str) -> bool {
    let numbers = || heading.split(|c: char| !c.is_ascii_digit() && c != '.');
    let is_number = |number: &str| number.matches('.').count() == 2 && number.split('.').all(|part| !part.is_empty());
    !heading.contains(|c: char| (c.is_alphabetic() && c != 'v') || ">≥+".contains(c)) && numbers().any(is_number)
}

/// Whether a list item or a heading starts with a month or a day, as the entries of a news list do.
pub fn is_dated(text: &str) -> bool {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let start = &text[..text.floor_char_boundary(40)];
    if !start.contains("20") {
        return false;
    }
    let words: Vec<_> =
        start.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(4).collect();
    let is_year = |word: &str| word.len() == 4 && word.parse().is_ok_and(|year: u32| (2000..2100).contains(&year));
    let is_month_or_day = |word: &str| {
        (word.len() <= 2 && word.parse::<u8>().is_ok())
            || MONTHS.iter().any(|month| word.to_lowercase().starts_with(month))
    };
    words
        .windows(2)
        .any(|pair| (is_year(pair[0]) && is_month_or_day(pair[1])) || (is_month_or_day(pair[0]) && is_year(pair[1])))
}
