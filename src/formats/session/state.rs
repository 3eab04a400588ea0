//! `STATE.md`: when a session last wrote it, where the session began, and what it planned.
//!
//! Many tools keep a file of this name in a layout of their own, so nothing here is an error.

use super::names;
use super::plan::{self, PlanItem};
use crate::formats::markdown;
use crate::formats::session_config::Item;
use crate::formats::yaml::{self, Node};

#[derive(Clone, Debug, Default)]
pub struct SessionState {
    pub updated: Option<Item>,
    pub start_ref: Option<Item>,
    pub is_active: bool,
    pub current_wave: Option<u32>,
    /// `mission-status`, then `docs-tasks`.
    pub items: Vec<PlanItem>,
    /// Why the frontmatter's lists could not be read.
    pub malformed: Option<crate::formats::Malformed>,
}

pub fn parse(text: &str) -> SessionState {
    let Ok(Some(front)) = yaml::frontmatter(text) else { return SessionState::default() };
    // Scalars are read line by line, so that a broken list further down does not hide them.
    let scalar = |wanted: &str| {
        (front.first_line..).zip(front.text.lines()).filter(|(_, text)| !text.starts_with([' ', '\t', '-'])).find_map(
            |(line, text)| {
                let value = markdown::bare_value(markdown::key_value(text).filter(|(key, _)| key == wanted)?.1);
                (!["", "null", "~"].contains(&value)).then(|| Item { text: value.to_owned(), line })
            },
        )
    };
    let has_plan = || ["mission-status", "docs-tasks"].iter().any(|key| front.text.to_lowercase().contains(key));
    let (items, malformed) = match yaml::parse_lenient(front) {
        Ok(root) => (items(&root), None),
        Err(bad) => (Vec::new(), has_plan().then_some(bad)),
    };
    SessionState {
        updated: scalar("updated"),
        start_ref: scalar("session-start-ref"),
        is_active: scalar("status").is_some_and(|status| ["active", "paused"].contains(&&*status.text.to_lowercase())),
        current_wave: scalar("current-wave").and_then(|wave| wave.text.parse().ok()),
        items,
        malformed,
    }
}

fn items(root: &Node) -> Vec<PlanItem> {
    let entries = ["mission-status", "docs-tasks"].into_iter().filter_map(|key| root.get(key)).flat_map(Node::items);
    plan::with_unique_titles(entries.filter_map(item).collect())
}

fn item(entry: &Node) -> Option<PlanItem> {
    let field = |key| entry.get(key).and_then(Node::text);
    let mut item = match (field("task").or(entry.text()), field("target-pattern")) {
        (Some(task), _) => plan::entry(task, entry.line),
        (None, Some(pattern)) => PlanItem {
            title: pattern.to_owned(),
            line: entry.line,
            files: pattern.split(", ").filter_map(names::planned_path).collect(),
            ..PlanItem::default()
        },
        (None, None) => return None,
    };
    if let Some(id) = field("id") {
        item.title = format!("{id}: {}", item.title);
    }
    item.wave = field("wave").and_then(|wave| wave.parse().ok());
    Some(item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ref_of_digits_stays_text_and_both_lists_are_items() {
        let state = parse(
            "---\nsession-start-ref: 0012345 # start\nstatus: Active\ncurrent-wave: 2\nmission-status:\n  \
             - {id: m-1, task: \"Add `src/a.rs`\", wave: 2}\ndocs-tasks:\n  - {id: d-1, target-pattern: docs/*.md}\n---\n",
        );
        assert_eq!(
            (state.start_ref.unwrap().text.as_str(), state.is_active, state.current_wave),
            ("0012345", true, Some(2))
        );
        let items: Vec<_> = state.items.iter().map(|item| (item.files.join(" "), item.wave)).collect();
        assert_eq!(items, [("src/a.rs".into(), Some(2)), ("docs/*.md".into(), None)]);
    }

    #[test]
    fn broken_lists_leave_the_time() {
        let state = parse("---\nupdated: 2026-06-01\nmission-status:\n  - a: b: c\n---\n");
        assert_eq!((state.updated.unwrap().line, state.malformed.unwrap().line), (2, 4));
    }
}
