//! An acceptance criterion, reduced to the paths and literals that a tree can be searched for.

use super::names::{self, among};
use crate::formats::markdown;

const RUNNERS: &str = "bash bun bundle cargo curl deno docker dotnet git go gradle just make mvn mypy node npm npx pnpm \
    poetry pytest python python3 ruff sh tsc uv vitest yarn";
const REMOVAL: &str = "absent delete deleted dropped drop gone remove removed";
const NEGATION: &str = "no not never without isn't doesn't don't aren't";
const STATIC: &str = "appear appears contain contains define defined defines exist exists has have include includes left \
    mention mentions present reference references remain remains";
/// These speak of what the program does, or of a choice, so a name that the tree lacks proves nothing.
const INCONCLUSIVE: &str = "accept accepts after consider create creates display displays e.g emit emits example exit exits \
    fail fails generate generated generates if instead like log logs maybe optional optionally or output outputs pass passes \
    print prints produce produces reject rejects rename renamed replace replaced replaces respond responds return returns \
    run running runs show shows similar succeed succeeds such throw throws when work works write writes move moved";
/// These speak of the work around the code, of which a tree holds no trace.
const PROCESS: &str = "announced approved assigned branch deployed label labeled labelled labels milestone published \
    released reviewed tagged tested verified";
/// With one of these, even a plain word is the name of something in the code.
const DEFINING: &str = "class constant define defined defines enum exist exists field function interface method module \
    struct trait variable";
const KEYWORDS: &str = "async class const def enum export fn func function impl interface mod pub struct trait type";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    Present,
    Absent,
    /// Finding the names meets it, and not finding them leaves it open.
    PresentOrUnknown,
}

/// With no path and no literal it is prose, and cannot be judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Criterion {
    pub text: String,
    pub paths: Vec<String>,
    pub literals: Vec<String>,
    pub expect: Expect,
}

impl Criterion {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let mut criterion =
            Self { text: text.into(), paths: Vec::new(), literals: Vec::new(), expect: Expect::Present };
        let says = |list| names::prose_words(text).any(|word| among(list, word));
        let is_command = |span: &str| {
            span.split_once(' ').is_some_and(|(first, _)| among(RUNNERS, first) || first.starts_with("./"))
        };
        // "`a` is created" is about the tree, and "creates `a`" about a run.
        let is_order = names::prose_words(text).next().is_some_and(|word| among("create write", word));
        let inconclusive = names::prose_words(text).skip(is_order.into()).any(|word| among(INCONCLUSIVE, word));
        criterion.expect = match (says(REMOVAL), says(NEGATION)) {
            _ if names::code_spans(text).any(is_command) => return criterion,
            (false, false) if inconclusive => Expect::PresentOrUnknown,
            (false, false) => Expect::Present,
            (true, false) if !inconclusive && is_removal_of_a_name(text) => Expect::Absent,
            (false, true) if !inconclusive && says(STATIC) => Expect::Absent,
            _ => return criterion,
        };
        for span in names::code_spans(text) {
            match names::planned_path(span) {
                Some(path) => criterion.paths.push(path),
                None if span.contains(['<', '…']) || span.contains("...") => {}
                None => criterion.literals.push(span.into()),
            }
        }
        criterion
            .paths
            .extend(names::prose_words(text).filter(|word| names::is_file(word)).filter_map(names::planned_path));
        // With a file to look in, any text can be looked for. Otherwise backticks may be mere emphasis.
        if criterion.paths.is_empty() {
            let is_named = criterion.expect != Expect::Present || says(DEFINING);
            criterion.literals.retain(|text| !says(PROCESS) && (is_code(text) || (is_named && !text.contains(' '))));
        }
        criterion
    }
}

/// Whether it is spelled as only code is: `export_csv`, `exportCsv`, `run()`, `--dry-run`, `fn run`; but not `macOS`.
fn is_code(literal: &str) -> bool {
    let hump = literal.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let is_camel_case = literal.len() - hump.len() > 1
        && matches!(hump.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..])
        && names::is_identifier(literal);
    is_camel_case
        || literal.contains(['_', '(', '=', '{', '[', '$'])
        || literal.contains("::")
        || literal.starts_with("--")
        || literal.split_once(' ').is_some_and(|(first, _)| among(KEYWORDS, first))
}

/// "Remove `a`" and "`a` is removed", but not "Remove the retries in `a`".
fn is_removal_of_a_name(text: &str) -> bool {
    let first =
        text.split_whitespace().find(|word| !among(REMOVAL, word) && !among("the all old unused file function", word));
    first.is_some_and(|word| word.starts_with('`') || names::is_file(word))
}

/// The text of a checkbox entry, ticked or not.
pub fn checkbox(line: &str) -> Option<&str> {
    let entry = markdown::without_bullet(line);
    ["[ ]", "[x]", "[X]"]
        .iter()
        .find_map(|mark| entry.strip_prefix(mark))
        .filter(|rest| rest.starts_with(' '))
        .map(str::trim)
}

/// The checklist of an issue. Where it has a section of acceptance criteria, that alone.
pub fn checklist(body: &str) -> Vec<Criterion> {
    let body = crate::formats::text::to_lf(body);
    let lines = markdown::lines(&body);
    let is_ours =
        |title: &str| ["acceptance", "definition of done"].iter().any(|name| title.to_lowercase().contains(name));
    let scope = markdown::sections(&lines, is_ours).next().unwrap_or(&lines);
    let entries = scope.iter().filter(|line| line.is_prose()).filter_map(|line| checkbox(&line.text));
    // Issue templates have the reporter tick "I have read `CONTRIBUTING.md`"; struck entries were given up.
    entries
        .filter(|text| !["I ", "I'", "~~"].iter().any(|start| text.starts_with(start)))
        .map(Criterion::parse)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wording_decides_what_is_expected() {
        let cases = [
            ("`fn export_csv` exists", Some(Expect::Present)),
            ("Create docs/export.md", Some(Expect::Present)),
            ("`legacy_sync` is removed", Some(Expect::Absent)),
            ("No `TODO` remains in `src/a.rs`", Some(Expect::Absent)),
            ("The endpoint returns `404`", Some(Expect::PresentOrUnknown)),
            ("`cargo test export` passes", None),
            ("Remove the retries in `src/a.rs`", None),
            ("`load` does not panic", None),
            ("It feels faster", None),
            ("Add `exportCsv`", Some(Expect::Present)),
            ("`Exporter` is defined", Some(Expect::Present)),
            ("README.md mentions `macOS`", Some(Expect::Present)),
            ("Tested on `macOS`", None),
            ("Checked with `PostgreSQL 16` and `GitHub`", None),
            ("Label `good first issue` added", None),
            ("Remove the `needs_triage` label", None),
        ];
        for (text, want) in cases {
            let got = Criterion::parse(text);
            assert_eq!((got.paths.len() + got.literals.len() > 0).then_some(got.expect), want, "{text}");
        }
    }

    #[test]
    fn a_checklist_leaves_out_templates_and_examples() {
        let body =
            "- [x] I have read `A.md`\r\n- [ ] `b.rs` exists\r\n\r\n```\r\n- [ ] `c.rs`\r\n```\r\n- [x] ~~`d.rs`~~";
        assert_eq!(checklist(body).into_iter().flat_map(|criterion| criterion.paths).collect::<Vec<_>>(), ["b.rs"]);
    }
}
