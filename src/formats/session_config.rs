//! The `## Session Config` block of `CLAUDE.md` or `AGENTS.md`.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::Malformed;
use super::markdown::{self, Line, Role};
use crate::model::Severity;

/// A list entry or a value, with its line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub text: String,
    pub line: u32,
}

/// Every key is `None` or empty where the block does not set it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionConfig {
    /// The lines of each block, heading included. Only the first is read.
    pub blocks: Vec<RangeInclusive<u32>>,
    /// The first block's lines without blank ones, to compare two projects by.
    pub body: String,
    pub persistence: Option<bool>,
    pub stale_issue_days: Option<u32>,
    pub ssot_files: Vec<Item>,
    pub ssot_freshness_days: Option<u32>,
    pub pencil: Option<Item>,
    pub cross_repos: Vec<Item>,
    pub vcs: Option<String>,
    pub gitlab_host: Option<String>,
    pub exclude_paths: Vec<Item>,
    pub severity_threshold: Option<Severity>,
    pub confidence_threshold: Option<u8>,
    /// Bad values, for which the default holds.
    pub warnings: Vec<Malformed>,
}

/// `None` if the text has no block.
pub fn parse(text: &str) -> Option<SessionConfig> {
    let lines = markdown::lines(text);
    let blocks: Vec<_> = markdown::sections(&lines, |title| markdown::titled(title, "Session Config")).collect();
    let block = &blocks.first()?[1..];
    let mut config = SessionConfig {
        blocks: blocks.iter().map(|block| block[0].number..=block[block.len() - 1].number).collect(),
        body: block.iter().map(|line| &*line.text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"),
        ..SessionConfig::default()
    };
    let mut seen = std::collections::HashSet::new();
    for (key, line, items) in settings(block) {
        if seen.insert(key.clone()) {
            config.set(&key, line, items);
        }
    }
    Some(config)
}

/// The top-level keys, each with its line and its values.
fn settings(block: &[Line]) -> Vec<(String, u32, Vec<Item>)> {
    let indent = |line: &Line| line.text.len() - line.text.trim_start().len();
    // Indented bullets after a blank line are code to CommonMark, and list entries to their writer.
    let usable =
        |line: &&Line| !line.text.is_empty() && (line.is_prose() || (line.role == Role::Code && indent(line) >= 4));
    let lines: Vec<_> = block.iter().filter(usable).collect();
    let is_key = |line: &Line| line.is_prose() && markdown::key_value(&line.text).is_some();
    let top = lines.iter().filter(|line| is_key(line)).map(|line| indent(line)).min();
    let mut found: Vec<(String, u32, Vec<Item>)> = Vec::new();
    let mut list_is_open = false;
    for line in lines {
        let entry = markdown::without_bullet(&line.text);
        match (markdown::key_value(&line.text), found.last_mut()) {
            (Some((key, value)), _) if line.is_prose() && Some(indent(line)) == top => {
                list_is_open = markdown::without_comment(value).is_empty();
                found.push((key, line.number, items(value, line.number)));
            }
            (_, Some((_, _, list))) if list_is_open && entry.len() < line.text.trim().len() => {
                list.extend(items(entry, line.number))
            }
            _ if line.text.trim_start().starts_with('#') => {}
            _ => list_is_open = false,
        }
    }
    found
}

fn items(value: &str, line: u32) -> Vec<Item> {
    let value = markdown::without_comment(value);
    let unquoted = value.strip_prefix("`[").and_then(|inner| inner.strip_suffix("]`"));
    let list = unquoted.or_else(|| value.strip_prefix('[')?.strip_suffix(']')).unwrap_or(value);
    // A comma inside a glob's braces or a remark's parentheses separates nothing.
    let mut depth = 0i32;
    list.split(|c| {
        depth += i32::from("{(".contains(c)) - i32::from("})".contains(c));
        c == ',' && depth <= 0
    })
    .map(|text| markdown::bare_value(text.split_once(" (").map_or(text, |(text, _)| text)).trim_matches('`'))
    .filter(|text| !["", "none", "null"].iter().any(|unset| text.eq_ignore_ascii_case(unset)))
    .map(|text| Item { text: text.to_owned(), line })
    .collect()
}

impl SessionConfig {
    fn set(&mut self, key: &str, line: u32, items: Vec<Item>) {
        let first = items.first().map(|item| item.text.to_lowercase());
        let mut value = Value { key, line, text: first.as_deref(), warnings: &mut self.warnings };
        match key {
            "persistence" => self.persistence = value.read("true or false", |_| true),
            "stale-issue-days" => self.stale_issue_days = value.read("a whole number of days", |_| true),
            "ssot-freshness-days" => self.ssot_freshness_days = value.read("a whole number of days", |_| true),
            "discovery-severity-threshold" => {
                self.severity_threshold = value.read("info, low, medium, high or critical", |_| true)
            }
            "discovery-confidence-threshold" => {
                self.confidence_threshold = value.read("a number from 0 to 100", |n| *n <= 100)
            }
            "vcs" => {
                self.vcs = value.read("github, gitlab or gitea", |name: &String| {
                    ["github", "gitlab", "gitea"].contains(&name.as_str())
                })
            }
            "gitlab-host" => self.gitlab_host = first,
            "pencil" => self.pencil = items.into_iter().next(),
            "ssot-files" => self.ssot_files = items,
            "cross-repos" => self.cross_repos = items,
            "discovery-exclude-paths" => self.exclude_paths = items,
            _ => {}
        }
    }
}

struct Value<'a> {
    key: &'a str,
    line: u32,
    text: Option<&'a str>,
    warnings: &'a mut Vec<Malformed>,
}

impl Value<'_> {
    fn read<T: FromStr>(&mut self, expected: &str, valid: impl Fn(&T) -> bool) -> Option<T> {
        let text = self.text?;
        let value = text.parse().ok().filter(valid);
        if value.is_none() {
            let cause = format!("`{}` should be {expected}, not `{text}`; the default holds", self.key);
            self.warnings.push(Malformed::new(self.line, cause));
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(body: &str) -> SessionConfig {
        parse(&format!("# P\n\n## session config\n\n{body}\n\n## Next\npencil: not-ours\n")).unwrap()
    }

    #[test]
    fn lists_in_every_spelling() {
        for body in [
            "ssot-files: [a, b]",
            "- **ssot-files:** `a`, `b` # two",
            "SSOT-Files:\n  - a\n\n  - \"b\"",
            "ssot-files:\n- a\n- b",
        ] {
            let names: Vec<_> = block(body).ssot_files.into_iter().map(|item| item.text).collect();
            assert_eq!(names, ["a", "b"], "{body}");
        }
    }

    #[test]
    fn nested_keys_unset_values_and_bad_values_leave_the_default() {
        let config =
            block("vault:\n  persistence: false\npencil: none\nstale-issue-days: soon\nssot-freshness-days: 9");
        assert_eq!((config.persistence, config.pencil, config.stale_issue_days), (None, None, None));
        assert_eq!((config.ssot_freshness_days, config.warnings[0].line), (Some(9), 8));
    }

    #[test]
    fn a_fenced_example_is_no_block() {
        assert_eq!(parse("```\n## Session Config\n```\n"), None);
    }
}
