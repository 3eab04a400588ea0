//! Markdown as numbered lines that know whether they are prose, a heading, code or a comment.
//!
//! The CommonMark parser decides which, so that a fenced example or a comment is never taken for configuration.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::text::LineIndex;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Prose,
    /// `title` is plain text, without emphasis or backticks.
    Heading {
        level: u8,
        title: String,
    },
    /// Part of a code block, its fences included.
    Code,
    /// Nothing but an HTML comment, or part of one.
    Comment,
}

#[derive(Clone, Debug)]
pub struct Line<'a> {
    pub number: u32,
    /// Without trailing spaces, and in prose without HTML comments.
    pub text: Cow<'a, str>,
    pub role: Role,
}

impl Line<'_> {
    pub fn is_prose(&self) -> bool {
        self.role == Role::Prose
    }

    /// The mark of the code fence that the line opens or closes.
    pub fn fence(&self) -> Option<&'static str> {
        ["```", "~~~"].into_iter().find(|mark| self.role == Role::Code && self.text.trim_start().starts_with(mark))
    }
}

/// The lines of a text whose line ends are `\n`.
pub fn lines(text: &str) -> Vec<Line<'_>> {
    let index = LineIndex::new(text);
    let mut lines: Vec<_> = (1..)
        .zip(text.lines())
        .map(|(number, text)| Line { number, text: text.trim_end().into(), role: Role::Prose })
        .collect();
    let rows = |span: &Range<usize>| {
        index.line(span.start) as usize - 1..index.line(span.end.max(span.start + 1) - 1) as usize
    };
    let mut heading: Option<String> = None;
    let mut comments = Vec::new();
    // Frontmatter's closing `---` would otherwise make a heading of its last line.
    let options = if text.starts_with("---") { Options::ENABLE_YAML_STYLE_METADATA_BLOCKS } else { Options::empty() };
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                lines.get_mut(rows(&span)).into_iter().flatten().for_each(|line| line.role = Role::Code);
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => comments.extend(comments_in(text, span)),
            // A `---` straight under `key: value` lines is meant as a rule, though CommonMark reads an underline.
            Event::Start(Tag::Heading { .. }) if rows(&span).len() == 1 || !text[span.clone()].contains(':') => {
                heading = Some(String::new());
            }
            Event::Text(part) | Event::Code(part) => heading.iter_mut().for_each(|title| title.push_str(&part)),
            Event::End(TagEnd::Heading(level)) => {
                if let (Some(title), Some(line)) = (heading.take(), lines.get_mut(rows(&span).start)) {
                    line.role = Role::Heading { level: level as u8, title: title.trim().to_owned() };
                }
            }
            _ => {}
        }
    }
    blank_comments(text, &comments, &mut lines);
    lines
}

fn comments_in(text: &str, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut from = span.start;
    std::iter::from_fn(move || {
        let start = from + text[from..span.end].find("<!--")?;
        from = text[start + 2..span.end].find("-->").map_or(span.end, |at| start + 2 + at + 3);
        Some(start..from)
    })
}

fn blank_comments(text: &str, mut comments: &[Range<usize>], lines: &mut [Line]) {
    let mut start = 0;
    for (line, raw) in lines.iter_mut().zip(text.split_inclusive('\n')) {
        let end = start + raw.len();
        comments = &comments[comments.partition_point(|comment| comment.end <= start)..];
        if line.is_prose() && comments.first().is_some_and(|comment| comment.start < end) {
            let (mut kept, mut from) = (String::new(), start);
            for comment in comments.iter().take_while(|comment| comment.start < end) {
                kept.push_str(&text[from..comment.start.max(from)]);
                from = comment.end.min(end);
            }
            kept.push_str(&text[from..end]);
            match kept.trim_end() {
                "" => line.role = Role::Comment,
                kept => line.text = kept.to_owned().into(),
            }
        }
        start = end;
    }
}

/// Each section whose title passes `wanted`: its heading, then every line up to the next heading of its level or above.
pub fn sections<'l, 'a>(lines: &'l [Line<'a>], wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'l [Line<'a>]> {
    lines.iter().enumerate().filter_map(move |(at, line)| match &line.role {
        Role::Heading { level, title } if wanted(title) => {
            Some(&lines[at..at + 1 + body(&lines[at + 1..], *level).len()])
        }
        _ => None,
    })
}

/// The leading lines that belong under a heading of `level`.
pub fn body<'l, 'a>(lines: &'l [Line<'a>], level: u8) -> &'l [Line<'a>] {
    let ends = |line: &Line| matches!(line.role, Role::Heading { level: next, .. } if next <= level);
    &lines[..lines.iter().position(ends).unwrap_or(lines.len())]
}

/// Whether a title is `name`, whatever its case, spacing, brackets, emoji or closing colon.
pub fn titled(title: &str, name: &str) -> bool {
    let title = title.trim_matches(|c: char| !c.is_alphanumeric());
    title.split_whitespace().map(str::to_lowercase).eq(name.split(' ').map(str::to_lowercase))
}

/// A line without its indentation and its bullet or number.
pub fn without_bullet(line: &str) -> &str {
    let line = line.trim();
    let digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if digits.len() < line.len() {
        digits.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•'])
    };
    rest.filter(|rest| rest.starts_with(char::is_whitespace)).map_or(line, str::trim_start)
}

/// Splits `key: value` in its bulleted, bold and backticked spellings. The key comes in lower case with `-` between words.
pub fn key_value(line: &str) -> Option<(String, &str)> {
    let (key, value) = without_bullet(line).split_once(':')?;
    let bare = key.trim_start_matches(['*', '_', '`']);
    let opener = &key[..key.len() - bare.len()];
    let name = bare.trim_end_matches(['*', '_', '`', ' ', '\t']);
    if name.is_empty() || name.len() > 60 || !name.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c)) {
        return None;
    }
    // In `**key:** value` the mark closes after the colon; in `` `key: value` `` it closes after the value.
    let open = opener.len().saturating_sub(bare[name.len()..].trim().len());
    let closer: String = opener[..open].chars().rev().collect();
    let value = value.strip_prefix(&closer).or_else(|| value.trim_end().strip_suffix(&closer)).unwrap_or(value);
    Some((name.to_lowercase().replace(['_', ' '], "-"), value.trim()))
}

/// A value without its quotes or backticks and whatever follows them, or without a trailing `# comment`.
pub fn bare_value(value: &str) -> &str {
    let value = value.trim();
    for (open, close) in [("`", "`"), ("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’"), ("**", "**")] {
        if let Some((inner, _)) = value.strip_prefix(open).and_then(|rest| rest.split_once(close)) {
            return inner.trim().trim_matches('`');
        }
    }
    without_comment(value)
}

/// A value without a trailing `# comment`.
pub fn without_comment(value: &str) -> &str {
    let comment = value.match_indices('#').find(|(at, _)| *at == 0 || value[..*at].ends_with(char::is_whitespace));
    comment.map_or(value, |(at, _)| &value[..at]).trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_and_comments_are_not_prose() {
        let text = "## A\nx: 1 <!-- no -->\n```\n## B\n```\n<!--\n## C\n-->\ny: 2\n---\n## D\n";
        let all = lines(text);
        let section = sections(&all, |title| titled(title, "a")).next().unwrap();
        let prose: Vec<_> = section.iter().filter(|line| line.is_prose()).map(|line| &*line.text).collect();
        assert_eq!(prose, ["x: 1", "y: 2", "---"]);
    }

    #[test]
    fn keys_in_every_spelling() {
        for line in ["a_b: v", "- **A B:** v", "* **a-b**: `v`", "1. `a_b`: \"v\" (note)", "`a_b: v`", "a_b:v # note"] {
            let (key, value) = key_value(line).unwrap();
            assert_eq!((key.as_str(), bare_value(value)), ("a-b", "v"), "{line}");
        }
    }
}
