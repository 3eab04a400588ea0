//! The marks of a plan or a log of work: its headings, ticked boxes, dates, tickets, line numbers and the past tense.

use std::sync::LazyLock;

use regex::Regex;

const PLAN_HEADINGS: &str = "(?i-u)\n#+ [0-9. ]*(phase 1|non-goals|consequences\\s*\n|alternatives considered|\
                             files (changed|to )|what changed|implementation (plan|order|status|steps)|\
                             (acceptance|success) criteria|open questions|current state|proposed (design|solution|change))";
const PLAN_TITLE: &str = r"(?m)^# .* (Plan|Proposal|Audit|Analysis|Gaps)$";
/// Each with how many of it a manual has at most.
const MARKS: [(&str, usize); 9] = [
    (r"\n[#> *-]*(Status|STATUS)[*:]+ +(?i-u:in progress|draft|proposed|planned)", 0),
    (r"\A---\r?\n([^\r\n-].*\n)*status: +(?i-u:in progress|draft|proposed|planned)", 0),
    (
        r"\n[> -]*\*\*(Priority|Effort)(\*\*:|:\*\*)[^a-zA-Z\n]*(?i-u:high|medium|low|critical|p[0-9]|hours?|days?|weeks?)",
        0,
    ),
    (PLAN_TITLE, 0),
    (PLAN_HEADINGS, 0),
    (r"\[x\]|✅", 30),
    (r"[A-Z]{3}-[A-Z]?[0-9]{3}[^0-9-]", 12),
    (r"20[0-9]{2}-[0-9]{2}-[0-9]{2}", 6),
    (r"[a-z]\.[a-z]+:[0-9]|[Ll]ines? [0-9]", 10),
];
#[rustfmt::skip]
const PAST: &[&str] = &[
    "was", "were", "had", "added", "implemented", "removed", "passed", "fixed", "deleted", "verified", "changed",
    "moved", "decided", "landed",
];
static PATTERNS: LazyLock<Vec<(Regex, usize)>> =
    LazyLock::new(|| MARKS.iter().filter_map(|(mark, most)| Some((Regex::new(mark).ok()?, *most))).collect());

pub fn are_many(text: &str) -> bool {
    let (mut words, mut past) = (0, 0);
    for word in text.split_ascii_whitespace() {
        words += 1;
        past += usize::from(PAST.iter().any(|known| known.eq_ignore_ascii_case(word)));
    }
    // A long manual has more of everything.
    let allowance = 1 + words / 5000;
    (past >= 5 && past * 80 > words)
        || PATTERNS.iter().any(|(mark, most)| mark.find_iter(text).count() > most * allowance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mark_is_a_valid_pattern() {
        assert_eq!(PATTERNS.len(), MARKS.len());
    }
}
