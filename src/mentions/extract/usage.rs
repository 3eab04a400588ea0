//! Whether a sentence says that the project uses a package.

use super::cues::{clause, ends, has, opening, starts, without_list};
use super::wording::Sentence;

#[rustfmt::skip]
const USE: &[&str] = &[
    "use", "uses", "using", "used", "built", "powered", "based", "via", "with", "runs", "run", "through", "framework",
    "library", "stack", "depends", "requires",
];
#[rustfmt::skip]
const STACK_TITLES: &[&str] = &[
    "stack", "technology", "technologies", "dependencies", "libraries", "frameworks", "tooling",
];
#[rustfmt::skip]
const COMPARISONS: &[&str] = &[
    "like", "similar", "compatible", "style", "inspired", "or", "vs", "versus", "consider", "could", "might",
    "alternative", "alternatives", "eg", "such as", "not", "without", "if", "transitive", "indirect",
];

impl Sentence {
    /// Whether the text says that the project uses the thing, rather than comparing it with something.
    pub fn claims_use(&self) -> bool {
        let is_compared = has(clause(without_list(&self.before)), COMPARISONS)
            || starts(&self.after, &["or", "style", "compatible", "like"]);
        !is_compared
            && (self.lists_the_stack()
                || has(clause(without_names(&self.before)), USE)
                || has(clause(&self.before), USE)
                || has(opening(&self.after), USE)
                || has(opening(&self.after), &["for"])
                || (ends(without_list(&self.before), &[":", "(", "-"]) && self.before.contains(char::is_alphabetic)))
    }

    /// Whether only the name of a package could stand here.
    pub fn expects_a_package(&self) -> bool {
        let lead = without_names(&self.before);
        ends(lead, &["use", "uses", "using", "built with", "built on", "powered by", "depends on"])
            || starts(&self.after, &["library", "crate", "package", "framework"])
            || (self.lists_the_stack() && (lead.trim().is_empty() || ends(lead, &[":", "-"])))
    }

    /// "Packaging: pyinstaller" names a topic, and then the package.
    pub fn is_label(&self) -> bool {
        starts(&self.after, &[":"]) && !self.before.contains(char::is_alphabetic)
    }

    fn lists_the_stack(&self) -> bool {
        has(&self.heading, STACK_TITLES) || has(&self.lead_in, STACK_TITLES)
    }
}

/// Without the earlier members of a list of single words, as in "uses jest , zod and".
fn without_names(words: &str) -> &str {
    let mut words = without_list(words);
    while let Some(rest) = [" , and ", " , ", " and "].iter().find_map(|end| words.strip_suffix(end)) {
        words = &rest[..rest.rfind(' ').map_or(0, |at| at + 1)];
    }
    words
}
