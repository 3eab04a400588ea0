//! The frontmatter of an agent definition.

use crate::formats::Malformed;
use crate::formats::yaml::{self, Frontmatter, Node, Value};

/// The agent's fields; `None` for a file without frontmatter, which is documentation.
pub fn parse(text: &str) -> Result<Option<Node>, Malformed> {
    let Some(front) = yaml::frontmatter(text)? else { return Ok(None) };
    let root = yaml::parse_lenient(front).map_err(|bad| run_on(front).unwrap_or(bad))?;
    match &root.value {
        // `<example>Context: …` under a description is valid YAML, but a new key rather than more description.
        Value::Map(pairs) if pairs.iter().any(|(key, _)| key.starts_with('<')) => {
            run_on(front).map_or(Ok(Some(root)), Err)
        }
        Value::Map(_) | Value::Null => Ok(Some(root)),
        _ => Err(Malformed::new(root.line, "it is not `key: value` lines")),
    }
}

/// The first unindented line that is neither a key, a list entry nor a comment.
fn run_on(front: Frontmatter) -> Option<Malformed> {
    let mut last_key = None;
    for (number, line) in (front.first_line..).zip(front.text.lines()) {
        match (yaml::top_level_pair(line), last_key) {
            (Some((key, _)), _) => last_key = Some(key),
            _ if line.is_empty() || line.starts_with([' ', '\t', '#', '-']) => {}
            (None, Some(key)) => return Some(Malformed::new(number, format!("`{key}` runs on over unindented lines"))),
            (None, None) => return None,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agent(fields: &str) -> Result<Option<Node>, Malformed> {
        parse(&format!("---\nname: a\n{fields}\n---\n"))
    }

    #[test]
    fn one_line_values_load_whatever_they_hold() {
        for value in ["Use when: it's late", "\"Quoted\" and more", "[draft] Reviews: code", "*Always* use", "`a`: b"] {
            let root = agent(&format!("description: {value}\ntools:\n  - Read")).unwrap().unwrap();
            assert_eq!(root.get("description").and_then(Node::text), Some(value));
            assert_eq!(root.get("tools").unwrap().items().len(), 1);
        }
    }

    #[test]
    fn a_value_that_runs_on_is_named_with_its_line() {
        for rest in ["more words", "<example>Context: a</example>", "<example>\nuser: \"hi\"\n</example>"] {
            let bad = agent(&format!("description: Examples\n{rest}")).unwrap_err();
            assert_eq!(bad, Malformed::new(4, "`description` runs on over unindented lines"), "{rest}");
        }
    }

    #[test]
    fn deep_nesting_is_not_repaired_into_text() {
        for depth in [70, 5000] {
            assert!(agent(&format!("x: {}{}", "[".repeat(depth), "]".repeat(depth))).is_err(), "{depth}");
        }
    }
}
