//! Keeping text from audited files as text in a closeout's frontmatter and body.

use crate::formats::escape;
use crate::formats::text::printable;

/// A YAML scalar that every reader takes for this string, quoted only where that needs it.
pub fn yaml(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let is_simple =
        text.starts_with(char::is_alphanumeric) && text.chars().all(|c| c.is_alphanumeric() || "-_./+@#".contains(c));
    let is_keyword = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"].contains(&lower.as_str());
    let digits = |text: &str, radix| !text.is_empty() && text.chars().all(|c| c.is_digit(radix) || "_.-".contains(c));
    let in_radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .iter()
        .any(|(prefix, radix)| lower.strip_prefix(prefix).is_some_and(|rest| digits(rest, *radix)));
    let is_number = digits(text, 10) || in_radix || (text.starts_with(char::is_numeric) && text.parse::<f64>().is_ok());
    if is_simple && !is_keyword && !is_number {
        text.into()
    } else {
        serde_json::Value::from(&*printable(text)).to_string()
    }
}

/// A code span, with a fence that is longer than any run of backticks in it.
pub fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    if text.is_empty() { "(empty)".into() } else { format!("{fence}{gap}{}{gap}{fence}", printable(text)) }
}

/// A message as Markdown. What it has in backticks stays code, so that a command can be copied.
pub fn prose(text: &str) -> String {
    if text.contains("``") || text.matches('`').count() % 2 == 1 {
        return escape::markdown(text);
    }
    text.split('`')
        .enumerate()
        .map(|(at, part)| if at % 2 == 1 { code(part) } else { escape::markdown(part) })
        .collect()
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser};

    use super::*;

    #[test]
    fn yaml_is_quoted_only_where_it_would_be_misread() {
        for text in ["main", "feat/a#1", "8c02b75", "12-fix", "v1.0"] {
            assert_eq!(yaml(text), text);
        }
        for text in ["#12-fix", "1234567", "12e4567", "0b10101", "1.0", "2026-06-30", "No", "@a", "a: b"] {
            assert_eq!(yaml(text), format!("\"{text}\""));
        }
    }

    #[test]
    fn markup_stays_text() {
        for text in ["`a` <b> [c](d)", "a`<b>", "``<b>`", "\\`<b>`", "a\n# b"] {
            let markdown = format!("{} {}", prose(text), code(text));
            let inner: Vec<_> =
                Parser::new(&markdown).filter(|event| !matches!(event, Event::Text(_) | Event::Code(_))).collect();
            assert_eq!(inner.len(), 2, "{markdown}");
        }
    }
}
