//! YAML frontmatter, as a tree whose scalars stay text and know their line.
//!
//! Scalars are never typed, since a commit id such as `1234567` or `12e4567` would turn into a number.

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::Malformed;

const MAX_DEPTH: usize = 64;
const TOO_DEEP: &str = "it is nested more than";

/// The lines between a file's opening and closing `---`.
#[derive(Clone, Copy, Debug)]
pub struct Frontmatter<'a> {
    pub text: &'a str,
    pub first_line: u32,
    /// Where the rest of the file starts, in bytes.
    pub body_offset: usize,
}

/// `None` if the text opens with no frontmatter. Blank lines may come first.
pub fn frontmatter(text: &str) -> Result<Option<Frontmatter<'_>>, Malformed> {
    let (mut offset, mut opened) = (0, None);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let end = offset + line.len();
        match (opened, line.trim_end()) {
            (None, "") => {}
            (None, "---") => opened = Some((number, end)),
            (None, _) => return Ok(None),
            (Some((first, start)), "---" | "...") => {
                return Ok(Some(Frontmatter { text: &text[start..offset], first_line: first + 1, body_offset: end }));
            }
            _ => {}
        }
        offset = end;
    }
    opened.map_or(Ok(None), |(line, _)| Err(Malformed::new(line, "the frontmatter has no closing `---`")))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub line: u32,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Empty, `null`, `~`, or an alias. Aliases are not expanded, so no input can multiply.
    Null,
    /// `block` marks a `|` or `>` scalar.
    Text {
        text: String,
        block: bool,
    },
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    /// The value of a key, in any letter case.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Map(pairs) = &self.value else { return None };
        pairs.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, node)| node)
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }
}

/// Parses one document that starts at `first_line` of its file.
pub fn parse(text: &str, first_line: u32) -> Result<Node, Malformed> {
    let line_of = |line: usize| first_line + line.saturating_sub(1) as u32;
    let mut parser = Parser::new_from_str(text);
    // Each open collection's first line, and its children so far.
    let mut open: Vec<(u32, Vec<Node>)> = Vec::new();
    loop {
        let (event, mark) =
            parser.next_token().map_err(|error| Malformed::new(line_of(error.marker().line()), error.info()))?;
        let line = line_of(mark.line());
        let node = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_DEPTH => {
                return Err(Malformed::new(line, format!("{TOO_DEEP} {MAX_DEPTH} deep")));
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push((line, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (line, children) = open.pop().unwrap_or_default();
                Node { line, value: if event == Event::SequenceEnd { Value::List(children) } else { pairs(children) } }
            }
            Event::Scalar(text, TScalarStyle::Plain, ..) if ["", "~", "null"].contains(&text.as_str()) => {
                Node { line, value: Value::Null }
            }
            Event::Scalar(text, style, ..) => Node {
                line,
                value: Value::Text { text, block: matches!(style, TScalarStyle::Literal | TScalarStyle::Folded) },
            },
            Event::Alias(_) | Event::StreamEnd => Node { line, value: Value::Null },
            _ => continue,
        };
        match open.last_mut() {
            Some((_, children)) => children.push(node),
            None => return Ok(node),
        }
    }
}

/// Parses frontmatter as the tools that load it do: a one-line value that is not valid YAML is taken as text.
pub fn parse_lenient(front: Frontmatter) -> Result<Node, Malformed> {
    match parse(front.text, front.first_line) {
        // The scanner has a limit of its own, which it can reach while it looks ahead.
        Err(bad) if !bad.cause.contains(TOO_DEEP) && !bad.cause.contains("recursion limit") => {
            parse(&quote_bad_values(front.text), front.first_line)
        }
        parsed => parsed,
    }
}

fn quote_bad_values(text: &str) -> String {
    let mut repaired = String::with_capacity(text.len());
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let continues = lines.peek().is_some_and(|next| next.starts_with([' ', '\t']) && !next.trim().is_empty());
        match top_level_pair(line).filter(|_| !continues && parse(line, 1).is_err()) {
            Some((key, value)) => repaired.extend([key, ": '", &value.replace('\'', "''"), "'"]),
            None => repaired.push_str(line),
        }
        repaired.push('\n');
    }
    repaired
}

/// The key and the raw value of an unindented `key: value` line.
pub fn top_level_pair(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = key.starts_with(char::is_alphabetic)
        && key.trim_end().chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    (is_key && (value.is_empty() || value.starts_with([' ', '\t']))).then(|| (key.trim_end(), value.trim()))
}

/// Keys alternate with values. A value takes its key's line, which is where a reader looks.
fn pairs(children: Vec<Node>) -> Value {
    let mut children = children.into_iter();
    let pair = || {
        let (key, value) = (children.next()?, children.next()?);
        Some((key.text().unwrap_or_default().to_owned(), Node { line: key.line, ..value }))
    };
    Value::Map(std::iter::from_fn(pair).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_stay_text_and_know_their_line() {
        let front = frontmatter("\n---\nRef: 0012e45\nlist: [a, b]\n---\nBody").unwrap().unwrap();
        let root = parse(front.text, front.first_line).unwrap();
        assert_eq!(root.get("ref").map(|node| (node.line, node.text())), Some((3, Some("0012e45"))));
        assert_eq!(root.get("list").unwrap().items().len(), 2);
    }

    #[test]
    fn deep_nesting_is_refused() {
        let nested = |depth| parse(&format!("{}{}", "[".repeat(depth), "]".repeat(depth)), 1);
        assert!(nested(64).is_ok());
        assert!(nested(65).unwrap_err().cause.contains("64 deep"));
    }
}
