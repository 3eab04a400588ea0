//! Keeping text from audited files as text in Markdown and in spreadsheets.

use super::text::printable;

/// Inline Markdown that renders as exactly this text, on one line, in a table cell too.
pub fn markdown(text: &str) -> String {
    let text = printable(text);
    let mut escaped = String::with_capacity(text.len());
    let mut before = ' ';
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let inside_word = before.is_alphanumeric() && chars.peek().is_some_and(|next| next.is_alphanumeric());
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '_' if inside_word => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            '#' if escaped.is_empty() => escaped.push_str("\\#"),
            _ => escaped.push(c),
        }
        before = c;
    }
    escaped
}

/// A CSV cell that no spreadsheet runs as a formula, with no control character but line breaks and tabs.
pub fn csv(text: &str) -> String {
    let mut cell = String::from(if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" });
    for piece in text.split_inclusive(['\n', '\t']) {
        let body = piece.trim_end_matches(['\n', '\t']);
        cell.extend([&printable(body), &piece[body.len()..]]);
    }
    cell
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    #[test]
    fn markdown_renders_back_as_the_same_text() {
        for text in ["<img src=x> &amp; [a](b) ![c](d)", "a|b `c` *d* _e_ snake_case ~~f~~ \\|", "# title"] {
            let table = format!("| h |\n|---|\n| {} |\n", markdown(text));
            let texts = Parser::new_ext(&table, Options::all())
                .filter_map(|event| if let Event::Text(text) = event { Some(text.into_string()) } else { None });
            assert_eq!(texts.collect::<String>(), format!("h{text}"));
        }
    }

    #[test]
    fn formulas_are_disarmed() {
        assert_eq!(["=1+1", "\t@x", "a-b\n\x1b"].map(csv), ["'=1+1", "'\t@x", "a-b\n\\u{1b}"]);
    }
}
