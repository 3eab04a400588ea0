//! A clock is a span such as "3 days ago", which changes while the page does not.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pattern;

const MASK: &str = "some time ago";

static SPAN: LazyLock<Regex> = LazyLock::new(|| {
    let amount = r"(?:(?:about|over|almost|less than) )?(?:[0-9]+ ?|(?:an?|one|a few) )";
    let unit = r"(?:(?:second|sec|minute|min|hour|hr|day|week|month|year)s?|mo|[smhdwy])";
    pattern(&format!(r"(?i-u)\b{amount}{unit} ago\b"))
});
/// These are common in prose, so they count only in a stamp or on a line of their own.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"^|\b(?:updated?|edited|modified|revised|reviewed|published|posted|committed|released):? ";
    pattern(&format!(
        r"(?im-u)({lead})(?:today|yesterday|just now|last (?:week|month|year))( by\b|(?u-i:[^a-zA-Z0-9 ]| [^a-zA-Z])|$)"
    ))
});

/// The words around a span that is part of a rule, as in "purge entries from 30 days ago".
const BEFORE_RULE: &[&str] = &["from", "than", "since", "until", "before", "after", "to", "between", "least", "most"];
const AFTER_RULE: &[&str] = &["are", "is", "will", "or", "can", "must"];

pub(super) fn masked(text: &str) -> String {
    let mask = |found: &Captures| {
        let span = found.get_match();
        let (before, after) = (&text[..span.start()], &text[span.end()..]);
        let word_before = before.strip_suffix(' ').and_then(|before| before.rsplit([' ', '\n']).next());
        let word_after = after.strip_prefix(' ').and_then(|after| after.split([' ', '\n']).next());
        let is_rule = before.ends_with(['"', '\'', '“', '='])
            || word_before.is_some_and(|word| BEFORE_RULE.contains(&word))
            || word_after.is_some_and(|word| AFTER_RULE.contains(&word));
        if is_rule { Cow::Borrowed(&text[span.range()]) } else { MASK.into() }
    };
    WORD.replace_all(&SPAN.replace_all(text, mask), format!("${{1}}{MASK}${{2}}")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_masked_and_a_rule_is_not() {
        for span in ["yesterday", "2 days ago", "about an hour ago", "less than a minute ago", "3d ago", "last week"] {
            assert_eq!(masked(&format!("Updated {span} by Al\n{span}")), format!("Updated {MASK} by Al\n{MASK}"));
        }
        for text in
            ["purge entries from 30 days ago", "--since=\"2 weeks ago\"", "Keys made 9 days ago are void", "Today we"]
        {
            assert_eq!(masked(text), text);
        }
    }
}
