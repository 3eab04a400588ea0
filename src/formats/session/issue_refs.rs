//! References to issues: those that a commit closes, and those that an issue's description blocks or waits for.

use super::names::among;
use crate::formats::markdown::{self, Role};

const CLOSING: &str = "close closes closed fix fixes fixed resolve resolves resolved";
const CLOSING_ON_GITLAB: &str = "closing fixing resolving implement implements implemented implementing";

/// `#7`, `group/app#7`, or the issue's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IssueRef<'a> {
    project: Option<&'a str>,
    number: u64,
}

impl<'a> IssueRef<'a> {
    fn parse(word: &'a str) -> Option<Self> {
        // In `[#7](https://…)` the address says which project.
        let word = word.split_once("](").map_or(word, |(_, address)| address);
        let word = word
            .trim_start_matches(|c: char| !c.is_alphanumeric() && c != '#')
            .trim_end_matches(|c: char| !c.is_alphanumeric());
        let (project, number) = match word.split_once("://") {
            Some((_, address)) => {
                let path = address.split(['#', '?']).next()?.split_once('/')?.1;
                let (project, number) = path.rsplit_once("/issues/").or_else(|| path.rsplit_once("/work_items/"))?;
                (project.trim_end_matches("/-"), number)
            }
            None => word.split_once('#')?,
        };
        let number = number.parse().ok().filter(|_| !number.starts_with('+'))?;
        Some(Self { project: Some(project).filter(|project| !project.is_empty()), number })
    }

    /// Its number, if it is an issue of this project.
    fn within(self, project: &str) -> Option<u64> {
        self.project.is_none_or(|named| named.eq_ignore_ascii_case(project)).then_some(self.number)
    }
}

/// Whose closing keywords apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    /// GitHub and Gitea: each issue needs its own keyword, in any letter case.
    OnePerKeyword,
    /// GitLab: one keyword closes a whole list, `-ing` forms and `implements` count, and capitals do not.
    Lists,
}

/// The issues of `project` that a commit message closes.
pub fn closed_by(message: &str, style: Closing, project: &str) -> Vec<u64> {
    let mut numbers: Vec<_> = closed(message, style).into_iter().filter_map(|issue| issue.within(project)).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// Whether a message would close an issue on some forge.
pub fn may_close(message: &str) -> bool {
    [Closing::OnePerKeyword, Closing::Lists].into_iter().any(|style| !closed(message, style).is_empty())
}

fn closed(message: &str, style: Closing) -> Vec<IssueRef<'_>> {
    let mut issues = Vec::new();
    for line in message.lines().filter(|line| may_refer(line)) {
        let words = words(line);
        for (at, word) in words.iter().enumerate() {
            let keyword = word.trim_start_matches(['(', '[']).trim_end_matches(':');
            let is_gitlabs = || {
                (among(CLOSING, keyword) || among(CLOSING_ON_GITLAB, keyword)) && keyword.ends_with(char::is_lowercase)
            };
            let rest = match style {
                Closing::OnePerKeyword if among(CLOSING, keyword) => words.get(at + 1..at + 2).unwrap_or_default(),
                Closing::Lists if is_gitlabs() => &words[at + 1..],
                _ => continue,
            };
            issues.extend(list(rest));
        }
    }
    issues
}

/// `blocker` must be finished before `blocked`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub blocker: u64,
    pub blocked: u64,
}

#[derive(Clone, Copy)]
enum Direction {
    Blocks,
    WaitsFor,
}

/// The list under a line that ends in its phrase.
#[derive(Clone, Copy)]
struct Introduced {
    direction: Direction,
    /// The indent of that line, if it is a list entry itself.
    parent: Option<usize>,
    /// The indent of the list's first entry.
    indent: Option<usize>,
}

impl Introduced {
    /// The list after one more line; `None` if that line is past its end, or introduces another.
    fn continued(self, indent: usize, is_entry: bool, words: &[&str]) -> Option<Self> {
        let refers = list(words).next().is_some();
        let is_label = words.last().is_some_and(|word| word.trim_end_matches(['*', '_']).ends_with(':'));
        let is_remark = is_entry && !is_label && self.parent.is_none_or(|parent| indent > parent);
        let first = self.indent.unwrap_or(indent);
        (indent >= first && (refers || is_remark)).then_some(Self { indent: Some(first), ..self })
    }
}

/// The dependencies within `project` that the description of issue `own` states.
pub fn dependencies(own: u64, description: &str, project: &str) -> Vec<Dependency> {
    let mut found = Vec::new();
    if !may_refer(description) {
        return found;
    }
    let mut add = |subject, direction, listed: &[&str]| {
        found.extend(list(listed).filter_map(|issue| issue.within(project)).map(|other| match direction {
            Direction::Blocks => Dependency { blocker: subject, blocked: other },
            Direction::WaitsFor => Dependency { blocker: other, blocked: subject },
        }));
    };
    let mut introduced: Option<Introduced> = None;
    let description = crate::formats::text::to_lf(description);
    for line in markdown::lines(&description) {
        if matches!(line.role, Role::Code | Role::Comment)
            || line.text.is_empty()
            || line.text.trim_start().starts_with('>')
        {
            continue;
        }
        let entry = markdown::without_bullet(&line.text);
        let entry = super::criteria::checkbox(entry).unwrap_or(entry);
        let stated: String = entry.split("~~").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        let words = words(&stated);
        let (indent, is_entry) = (line.text.len() - line.text.trim_start().len(), entry.len() < line.text.trim().len());
        introduced = introduced.and_then(|list| list.continued(indent, is_entry, &words));
        if let Some(Introduced { direction, .. }) = introduced {
            add(own, direction, &words);
        }
        for at in 0..words.len() {
            let Some((direction, rest)) = phrase(&words[at..]) else { continue };
            match subject(&words[..at], own, project) {
                Some(_) if rest.is_empty() => {
                    introduced = Some(Introduced { direction, parent: is_entry.then_some(indent), indent: None })
                }
                Some(subject) => add(subject, direction, rest),
                None => {}
            }
        }
    }
    found
}

fn phrase<'w, 'a>(words: &'w [&'a str]) -> Option<(Direction, &'w [&'a str])> {
    let is = |at: usize, list| words.get(at).is_some_and(|word| among(list, bare(word)));
    if is(0, "blocks") {
        Some((Direction::Blocks, &words[1..]))
    } else if is(0, "blocked-by depends-on") {
        Some((Direction::WaitsFor, &words[1..]))
    } else {
        ((is(0, "blocked") && is(1, "by")) || (is(0, "depends") && is(1, "on")))
            .then(|| (Direction::WaitsFor, &words[2..]))
    }
}

/// Whom a phrase is about: the issue that opens the sentence, else `own`. `None` if the phrase is denied.
fn subject(before: &[&str], own: u64, project: &str) -> Option<u64> {
    let before = before.strip_suffix(&["is"]).unwrap_or(before);
    match before {
        [.., last] if among("not longer never isn't was previously", bare(last)) => None,
        [.., last] if last.ends_with(['.', ';', '!']) => Some(own),
        [only] => IssueRef::parse(only).map_or(Some(own), |issue| issue.within(project)),
        [.., stop, last] if stop.ends_with(['.', ':']) && phrase_is_absent(before) => {
            IssueRef::parse(last).map_or(Some(own), |issue| issue.within(project))
        }
        _ => Some(own),
    }
}

/// In "Blocks: #1 depends on #2" the #1 belongs to the first phrase.
fn phrase_is_absent(words: &[&str]) -> bool {
    (words.len().saturating_sub(3)..words.len()).all(|at| phrase(&words[at..]).is_none())
}

/// The references at the start of some words: "#1, #2 and #3".
fn list<'a>(words: &[&'a str]) -> impl Iterator<Item = IssueRef<'a>> {
    let joins = |word: &&&str| among("and issue issues", word) || !word.contains(char::is_alphanumeric);
    words.iter().filter(move |word| !joins(word)).map_while(|word| IssueRef::parse(word))
}

/// A comma stays with the word before it, and splits even where no space follows.
fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().flat_map(|word| word.split_inclusive(',')).collect()
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}

fn may_refer(text: &str) -> bool {
    text.contains('#') || text.contains("/issues/") || text.contains("/work_items/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_forge_has_its_own_closing_words() {
        let cases: [(&str, &[u64], &[u64]); 8] = [
            ("Fixes #1, #2 and #3", &[1], &[1, 2, 3]),
            ("feat: a — closes #4 (resolves: #5)", &[4, 5], &[4, 5]),
            ("CLOSES #6", &[6], &[]),
            ("Implements issue #7", &[], &[7]),
            ("Closes acme/app#8, closes other/app#9", &[8], &[8]),
            ("Closes https://example.test/acme/app/-/issues/10.", &[10], &[10]),
            ("Prefixes #11; see #12", &[], &[]),
            ("Fix the bug in #13", &[], &[]),
        ];
        for (message, github, gitlab) in cases {
            assert_eq!(closed_by(message, Closing::OnePerKeyword, "acme/app"), github, "{message}");
            assert_eq!(closed_by(message, Closing::Lists, "acme/app"), gitlab, "{message}");
        }
    }

    #[test]
    fn dependencies_have_a_direction() {
        let cases: [(&str, &[(u64, u64)]); 13] = [
            ("- Depends on:\n  - #2\n- Related:\n  - #3", &[(2, 1)]),
            ("- Depends on:\n  - the schema\n  - #2\n- #3", &[(2, 1)]),
            ("Blocks:\n- #2\n- **See also:**\n  - #3", &[(1, 2)]),
            ("Blocks #2,#3 and #4. Relates to #5", &[(1, 2), (1, 3), (1, 4)]),
            ("**Blocked by:** #2, blocks #3", &[(2, 1), (1, 3)]),
            ("Blocks: #2 depends on #3", &[(1, 2), (3, 1)]),
            ("### Depends on\r\n\r\n- [ ] #2 the schema\r\n- #3\r\n\r\nSee\r\n- #4", &[(2, 1), (3, 1)]),
            ("#7 is blocked by #8", &[(8, 7)]),
            ("Depends on other/app#2, acme/app#3", &[(3, 1)]),
            ("No longer blocked by #2. It unblocks #3", &[]),
            ("~~Blocks #2~~ `blocks #3` <!-- blocks #4 -->", &[]),
            ("```\nblocks #2\n```\n> blocks #3", &[]),
            ("depends on [#2](https://example.test/other/app/issues/2)", &[]),
        ];
        for (text, want) in cases {
            let got: Vec<_> =
                dependencies(1, text, "acme/app").iter().map(|edge| (edge.blocker, edge.blocked)).collect();
            assert_eq!(got, want, "{text}");
        }
    }
}
