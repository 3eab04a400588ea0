//! A plan in Markdown: `Task N` sections or, without those, list entries.

use rustc_hash::FxHashMap;

use super::criteria::{Criterion, checkbox};
use super::names::{self, among};
use crate::formats::markdown::{self, Line, Role};

const FILE_LABELS: &str = "create modify test tests delete update edit file files";
const CHANGE_VERBS: &str = "add change create delete describe document edit extend fix implement modify move refactor remove rename touch update write";
const CRITERIA_LABELS: &str = "acceptance acceptance-criteria acceptance-criterion criteria done-when";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanItem {
    /// Unique within its plan.
    pub title: String,
    pub line: u32,
    pub wave: Option<u32>,
    /// Files, folders and globs that it is to change.
    pub files: Vec<String>,
    pub criteria: Vec<Criterion>,
}

/// A whole file as a plan.
pub fn parse(text: &str) -> Vec<PlanItem> {
    let lines = markdown::lines(text);
    let body = crate::formats::yaml::frontmatter(text)
        .ok()
        .flatten()
        .map_or(0, |front| text[..front.body_offset].lines().count());
    items(lines.get(body..).unwrap_or_default())
}

/// The Wave Plan or Session Plan section of an instruction file.
pub fn parse_section(text: &str) -> Vec<PlanItem> {
    let is_plan = |title: &str| {
        let name = title.split(['(', ':', '—', '[']).next().unwrap_or(title);
        markdown::titled(name, "Wave Plan") || markdown::titled(name, "Session Plan")
    };
    let lines = markdown::lines(text);
    markdown::sections(&lines, is_plan).next().map(|section| items(&section[1..])).unwrap_or_default()
}

fn items(lines: &[Line]) -> Vec<PlanItem> {
    let titled = |word| {
        lines.iter().any(|line| matches!(&line.role, Role::Heading { title, .. } if numbered(title, word).is_some()))
    };
    let (has_tasks, has_waves) = (titled("task"), titled("wave"));
    let mut items = Vec::new();
    let mut wave: Option<Wave> = None;
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        let rest = &lines[at + 1..];
        let (item, body) = match &line.role {
            Role::Heading { level, title } if numbered(title, "task").is_some() => {
                let body = markdown::body(rest, *level);
                let files = names::code_spans(&line.text).filter_map(names::planned_path).collect();
                (PlanItem { title: title.clone(), line: line.number, files, ..PlanItem::default() }, body)
            }
            Role::Heading { level, title } => {
                let read_only =
                    title.to_lowercase().contains("read-only") || title.to_lowercase().contains(": discovery");
                let opened = numbered(title, "wave").map(|number| Wave { number, level: *level, read_only });
                wave = opened.or(wave.filter(|wave| wave.level < *level));
                at += 1;
                continue;
            }
            Role::Prose if !has_tasks && (wave.is_some() || !has_waves) && is_entry(line) => {
                let nested = rest.iter().take_while(|next| next.text.is_empty() || indent(next) > indent(line)).count();
                (entry(markdown::without_bullet(&line.text), line.number), &rest[..nested])
            }
            _ => {
                at += 1;
                continue;
            }
        };
        let mut item = PlanItem { wave: wave.map(|wave| wave.number), ..item.with_body(body, has_tasks) };
        if wave.is_some_and(|wave| wave.read_only) {
            item.files.clear();
        }
        items.push(item);
        at += 1 + body.len();
    }
    with_unique_titles(items)
}

#[derive(Clone, Copy)]
struct Wave {
    number: u32,
    level: u8,
    /// Its items name the files that they read, and change none.
    read_only: bool,
}

/// The 2 of "Wave 2: Core".
fn numbered(title: &str, word: &str) -> Option<u32> {
    let (first, rest) = title.trim_start_matches(|c: char| !c.is_alphanumeric()).split_once(char::is_whitespace)?;
    let digits = rest.trim_start().trim_start_matches('#').split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|_| first.eq_ignore_ascii_case(word))
}

fn indent(line: &Line) -> usize {
    line.text.len() - line.text.trim_start().len()
}

fn is_bulleted(line: &Line) -> bool {
    markdown::without_bullet(&line.text).len() < line.text.trim().len()
}

fn is_entry(line: &Line) -> bool {
    is_bulleted(line)
        && markdown::key_value(&line.text).is_none_or(|(key, _)| !among("file-scope-overlap isolation max-turns", &key))
}

/// One line: a task, or `task → files → criteria`.
pub fn entry(text: &str, line: u32) -> PlanItem {
    let text = checkbox(text).unwrap_or(text).replace(" -> ", " → ");
    let (text, stated) = match text.to_ascii_lowercase().find("acceptance:") {
        Some(at) => (&text[..at], Some(text[at + "acceptance:".len()..].trim_start_matches('*'))),
        None => (&*text, None),
    };
    let mut parts = text.split('→').map(str::trim).filter(|part| !part.contains("subagent_type"));
    let task = parts.next().unwrap_or_default();
    let mut item = PlanItem { title: task.to_owned(), line, ..PlanItem::default() };
    match markdown::key_value(task).filter(|(key, _)| among(FILE_LABELS, key)) {
        Some((_, value)) => item.add_files(listed_paths(value)),
        None => item.add_files(names::code_spans(task).filter_map(names::planned_path)),
    }
    let mut parts = parts.peekable();
    // With the files left out, the second part is already the criterion.
    let is_files = |part: &&str| {
        !listed_paths(part).is_empty() && !names::prose_words(part).any(|word| among("exists contains has", word))
    };
    item.add_files(parts.next_if(is_files).into_iter().flat_map(listed_paths));
    item.criteria = parts.chain(stated).map(Criterion::parse).collect();
    item
}

/// The paths of a list, backticked or bare. A remark, in parentheses or after a dash, names none.
fn listed_paths(list: &str) -> Vec<String> {
    let list = [" — ", " – ", " - "].iter().fold(list, |list, dash| list.split(dash).next().unwrap_or(list));
    let kept = without_remarks(list);
    let paths_of = |part: &str| -> Vec<_> {
        let bare = names::prose_words(part).filter(|_| !part.contains('`'));
        names::code_spans(part).chain(bare).filter_map(names::planned_path).collect()
    };
    kept.split(", ").flat_map(paths_of).collect()
}

/// A `(` opens a remark only after a space, since `app/(auth)/page.tsx` is a path.
fn without_remarks(text: &str) -> String {
    let (mut kept, mut depth) = (String::new(), 0);
    for c in text.chars() {
        match c {
            '(' if depth > 0 || kept.ends_with(' ') => depth += 1,
            ')' if depth > 0 => depth -= 1,
            _ if depth == 0 => kept.push(c),
            _ => {}
        }
    }
    kept
}

/// The backticked paths of a sentence. A bare name such as `setup.sh` may be anybody's, unless it is to be changed.
fn paths_in_passing(sentence: &str) -> impl Iterator<Item = String> {
    let asks_for_change = names::prose_words(sentence).any(|word| among(CHANGE_VERBS, word));
    names::code_spans(sentence)
        .filter_map(names::planned_path)
        .filter(move |path| asks_for_change || path.contains('/'))
}

impl PlanItem {
    fn add_files(&mut self, paths: impl IntoIterator<Item = String>) {
        for path in paths {
            if !self.files.contains(&path) {
                self.files.push(path);
            }
        }
    }

    /// Adds what the lines under the item say. Where they label its files, a path in passing is only a reference.
    fn with_body(mut self, body: &[Line], is_task: bool) -> Self {
        let (mut labelled, mut passing) = (Vec::new(), Vec::new());
        let (mut has_labels, mut in_files, mut in_criteria) = (false, false, false);
        for line in body.iter().filter(|line| !line.text.is_empty() && !matches!(line.role, Role::Code | Role::Comment))
        {
            let pair = match &line.role {
                Role::Heading { title, .. } => Some((title.trim_end_matches(':').to_lowercase().replace(' ', "-"), "")),
                _ => markdown::key_value(checkbox(&line.text).unwrap_or(&line.text)),
            };
            match (pair, checkbox(&line.text)) {
                (Some((key, value)), _) if among(FILE_LABELS, &key) => {
                    (in_files, in_criteria) = (value.is_empty() || (in_files && is_bulleted(line)), false);
                    labelled.extend(listed_paths(value));
                    has_labels |= !labelled.is_empty() || key == "files";
                }
                (Some((key, value)), _) if among(CRITERIA_LABELS, &key) => {
                    (in_files, in_criteria) = (false, value.is_empty());
                    self.criteria.extend((!value.is_empty()).then(|| Criterion::parse(value)));
                }
                // A task's ticked steps say how to work, and not what must hold afterwards.
                (Some((key, _)), _) if is_task && key.starts_with("step-") => (in_files, in_criteria) = (false, false),
                (_, Some(text)) if !in_files => self.criteria.push(Criterion::parse(text)),
                _ if in_criteria && is_bulleted(line) => {
                    self.criteria.push(Criterion::parse(markdown::without_bullet(&line.text)))
                }
                _ if in_files && is_bulleted(line) => {
                    labelled.extend(listed_paths(markdown::without_bullet(&line.text)))
                }
                _ => {
                    (in_files, in_criteria) = (false, false);
                    passing.extend(paths_in_passing(&line.text));
                }
            }
        }
        self.add_files(if has_labels { labelled } else { passing });
        self
    }
}

/// A title is a finding's subject, so a repeat gets a number.
pub fn with_unique_titles(mut items: Vec<PlanItem>) -> Vec<PlanItem> {
    let mut seen = FxHashMap::<String, u32>::default();
    for item in &mut items {
        let times = seen.entry(item.title.clone()).and_modify(|times| *times += 1).or_insert(1);
        if *times > 1 {
            item.title = format!("{} ({times})", item.title);
        }
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(items: &[PlanItem]) -> Vec<String> {
        items
            .iter()
            .map(|item| format!("{}|{:?}|{}|{}", item.title, item.wave, item.files.join(","), item.criteria.len()))
            .collect()
    }

    #[test]
    fn tasks_take_labelled_files_over_those_named_in_passing() {
        let plan = "# Plan\n- Goal: `x.rs`\n\n### Task 1: Export\nLike `old.rs`.\n\n**Files:**\n- Create: `a.rs`, b.rs\n\
                    - Modify: `c.rs:10-20` (as in `d.rs`)\n\n- [ ] **Step 1: Write `e`**\n\n**Acceptance:**\n- `f` exists\n- Fast\n\n\
                    ### task 2\nEdit `g.rs`.\n```\n### Task 3: no\n```\n";
        assert_eq!(outline(&parse(plan)), ["Task 1: Export|None|a.rs,b.rs,c.rs|2", "task 2|None|g.rs|0"]);
    }

    #[test]
    fn remarks_placeholders_and_other_peoples_files_are_not_planned() {
        let plan = "## Task 1\n- Modify: `a.rs` (not `b.rs`, `c.rs`), `app/(auth)/d.ts` — as `e.rs` is\n- Create: `2026-05-XX-notes.md`\n\n\
                    ## Task 2\n**Files:** none\n\nUpdate nothing in `src/f.rs`.\n\n## Task 3\nUsers set it in `.zshrc`.\n";
        assert_eq!(outline(&parse(plan)), ["Task 1|None|a.rs,app/(auth)/d.ts|0", "Task 2|None||0", "Task 3|None||0"]);
    }

    #[test]
    fn wave_entries_are_task_files_and_criterion() {
        let text = "# P\n- `no.rs`\n\n## Wave Plan (Session: feature)\n### Wave 1: Discovery (read-only)\n- Audit → src/api/ → map\n\
                    ### Wave 2: Core\n- Agent 1: Add it → `a.rs`, `b.md` → `fn a` exists → `subagent_type: x`\n  - [ ] `c` exists\n\
                    - File scope overlap: `a.rs`\n### Execution Config\n- Waves: 2\n\n## Next\n- `no.rs`\n";
        assert_eq!(outline(&parse_section(text)), ["Audit|Some(1)||1", "Agent 1: Add it|Some(2)|a.rs,b.md|2"]);
    }
}
