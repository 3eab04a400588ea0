//! The paths of records, and of documents that are not this project's.

use super::MEMORY_FILES;
use crate::formats::{layout, paths};
use crate::mentions::reason::Reason;

/// The last word of a folder's name. Inside `skills/` or `commands/`, such a word names a job instead.
#[rustfmt::skip]
const RECORD_FOLDERS: &[&str] = &[
    "changelog", "changelogs", "changes", "changeset", "changesets", "adr", "adrs", "decisions", "rfc", "rfcs", "rfd",
    "plan", "plans", "planning", "specs", "proposal", "proposals", "prd", "prds", "design", "designs", "review",
    "reviews", "retro", "retros", "retrospectives", "postmortems", "incidents", "investigations", "audits", "reports",
    "research", "brainstorms", "handoffs", "blog", "posts", "news", "releases", "announcements", "history",
    "historical", "legacy", "old", "wip", "drafts", "thoughts", "journal", "worklog", "sessions", "tickets", "issues",
    "stories", "epics", "sprints", "milestones", "backlog", "completed", "done", "solutions", "learnings", "ideas",
    "roadmap", "newsletters", "initiatives", "items", "notes", "refactor", "attic", "removal", "compare",
    "advisories", "todo", "todos", "handoff", "devlog", "devlogs", "worklogs",
];
#[rustfmt::skip]
const RECORD_FOLDER_NAMES: &[&str] = &[
    "releasenotes", "change-log", "change_log", "changelog.d", ".tasks", "design-log", "decision-log", "dev-log", "work-log",
    "merge_logs", "merge-logs", "journey",
    ".taskmaster", ".specify", "memory-bank", "design-docs", "design_docs", "designdocs", "enhancements", "keps", "kep",
];
/// The first word of a file's name.
#[rustfmt::skip]
const RECORD_NAMES: &[&str] = &[
    "changelog", "changes", "history", "news", "releases", "todo", "todos", "roadmap", "journal", "worklog", "updates", "learnings", "decisions", "backlog", "rfc", "adr", "prd",
];
/// The last word of a file's name.
#[rustfmt::skip]
const RECORD_ENDINGS: &[&str] = &[
    "changelog", "plan", "proposal", "prd", "rfc", "postmortem", "retrospective", "handoff", "roadmap", "evidence",
    "incidents", "findings", "decisions",
];
/// These are also the names of features, and so count only in capitals: `SECURITY-NOTICE.md`.
const SHOUTED_ENDINGS: &[&str] = &["notice", "advisory", "archive"];
/// With a number after it, such a word starts the name of one piece of work: `phase-9/`, `PR_726_LOG.md`.
const STAGES: &[&str] = &["phase", "sprint", "session", "wave", "iteration", "milestone", "pr", "issue"];
#[rustfmt::skip]
const TEMPLATE_FOLDERS: &[&str] = &[
    "ISSUE_TEMPLATE", "PULL_REQUEST_TEMPLATE", "issue_templates", "merge_request_templates",
];
const TEMPLATE_ENDINGS: &[&str] =
    &["template.md", ".tmpl.md", ".tpl.md", ".src.md", ".erb.md", ".in.md", ".j2.md", "vsc-extension-quickstart.md"];
const TEST_FOLDERS: &[&str] = &["tests", "test", "__tests__", "evals", "eval", "snapshots"];

/// Why a file belongs to another project, if it does. `skill` is the folder of the skill that it is in.
pub fn foreign(path: &str, skill: Option<&str>, is_instruction: bool) -> Option<Reason> {
    let name = paths::file_name(path).to_lowercase();
    let is_test = match skill.and_then(|skill| paths::below(skill, path)) {
        Some(inside) => layout::is_in(inside, TEST_FOLDERS) || path.contains(".Tests/"),
        // A test of an installer leaves whole projects behind, each with its agent files.
        None if is_instruction => path.split_once("/.").is_some_and(|(home, _)| layout::is_in(home, TEST_FOLDERS)),
        // `docs/test/` is about testing, and a suite's README describes the suite. That of one case is its material.
        None => {
            let is_suites = layout::is_readme(path)
                && !layout::is_in(paths::parent(path), &["e2e"])
                && !layout::is_in(path, &["snapshots"]);
            let is_a_deep_cases = path.split_once("-tests/").is_some_and(|(_, inside)| inside.matches('/').count() > 2);
            (is_a_deep_cases || (layout::is_in(path, TEST_FOLDERS) && !is_suites)) && !layout::is_in(path, &["docs"])
        }
    };
    let is_template = layout::is_in(path, TEMPLATE_FOLDERS)
        || ["_template/", "-template/", "_templates/"].iter().any(|end| path.contains(end))
        || TEMPLATE_ENDINGS.iter().any(|end| name.ends_with(end));
    let is_a_fonts = layout::is_in(path, &["fonts"]) && layout::is_in(path, &["assets", "public", "static"]);
    if layout::is_vendored(path) || is_a_fonts {
        Some(Reason::Vendored)
    } else if layout::is_template(path) || (is_template && !is_instruction) {
        Some(Reason::Template)
    } else {
        is_test.then_some(Reason::TestMaterial)
    }
}

/// `007-new-berths`. A manual's chapters have two digits.
fn is_serial(name: &str) -> bool {
    name.split_once('-').is_some_and(|(number, _)| {
        number.len() > 2 && number.starts_with('0') && number.bytes().all(|byte| byte.is_ascii_digit())
    })
}

fn is_a_stage(name: &str) -> bool {
    let number = STAGES.iter().find_map(|stage| name.strip_prefix(stage)?.strip_prefix(['-', '_']));
    number.and_then(|rest| rest.split(['-', '_', '.']).next()).is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Few places and names make a record of what an agent tool loads. `path` and `stem` are in lower case.
fn instruction_record(path: &str, stem: &str, is_shouted: bool) -> Option<Reason> {
    let folder = paths::parent(path);
    let is_memory = MEMORY_FILES.iter().any(|name| layout::stem(name).eq_ignore_ascii_case(stem));
    // An agent leaves these in the skill that it has worked on.
    if is_shouted && stem.ends_with("_report") && paths::ends_in(paths::parent(folder), "skills") {
        return Some(Reason::RecordName);
    }
    // `skills/journal/` is a skill, and `skills/sync/journal/` is what one has done.
    if paths::file_name(folder) == "journal" && paths::ends_in(paths::parent(paths::parent(folder)), "skills") {
        Some(Reason::RecordFolder)
    } else if matches!(stem, "changelog" | "history") || (stem == "sources" && layout::is_in(folder, &["skills"])) {
        Some(Reason::RecordName)
    } else {
        // A copy of a project's memory file, kept with the day on which it was made.
        (is_memory && has_date(path)).then_some(Reason::DatedPath)
    }
}

/// Why a path is that of a record, if it is.
pub fn record(path: &str, is_instruction: bool) -> Option<Reason> {
    let is_shouted = !layout::stem(path).contains(char::is_lowercase);
    let path = path.to_lowercase();
    let (folders, name) = (paths::parent(&path).split('/'), paths::file_name(&path));
    let last_word =
        |name: &'_ str, list: &[&str]| name.rsplit(['-', '_', '.']).next().is_some_and(|word| list.contains(&word));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    if layout::is_archived(&path) {
        return Some(Reason::RecordFolder);
    }
    if is_instruction {
        return instruction_record(&path, stem, is_shouted);
    }
    // Such a word deep in the source names a module: `src/reports/README.md`.
    let mut outer = folders.clone().take_while(|folder| {
        !["src", "lib", "internal", "pkg", "cmd", "packages", "crates", "examples", "skills", "commands"]
            .contains(folder)
    });
    let first_word = stem.split(['-', '_', '.']).next().unwrap_or(stem);
    let is_release_note = (stem.starts_with("release") && (stem.contains("note") || stem.contains(char::is_numeric)))
        || ["release-notes", "patch-notes"].iter().any(|end| stem.ends_with(end));
    let is_progress =
        |word: &str| ["status", "summary", "tasks", "fix", "report", "complete", "checklist"].contains(&word);
    let is_progress_note =
        (is_shouted || stem.contains("implementation")) && stem != "summary" && stem.split(['-', '_']).any(is_progress);
    let is_numbered =
        first_word.len() == 4 && first_word.starts_with('0') && first_word.bytes().all(|byte| byte.is_ascii_digit());
    let is_record_folder =
        |folder: &str| last_word(folder, RECORD_FOLDERS) || RECORD_FOLDER_NAMES.contains(&folder) || is_a_stage(folder);
    let is_always_record =
        |folder: &str| ["blog", "_posts", "adr", "adrs", "rfcs", "changelog", "changelogs", "plans"].contains(&folder);
    let is_numbered_work = folders.clone().skip_while(|folder| *folder != "tasks").any(is_serial);
    let is_tracked_task =
        (path.starts_with('.') && layout::is_in(&path, &["tasks"])) || is_numbered_work || path.contains("/specs/0");
    if outer.any(is_record_folder) || is_tracked_task || folders.clone().any(is_always_record) {
        Some(Reason::RecordFolder)
    } else if RECORD_NAMES.contains(&first_word)
        || last_word(stem, RECORD_ENDINGS)
        || (stem != first_word && last_word(stem, &["old"]))
        || (stem.contains("readme") && stem.split(['-', '_', '.']).any(|word| ["legacy", "old"].contains(&word)))
        || is_release_note
        || is_progress_note
        || is_numbered
        || is_a_stage(stem)
        || stem.starts_with("tasks-prd-")
        || (is_shouted && last_word(stem, SHOUTED_ENDINGS))
    {
        Some(Reason::RecordName)
    } else if has_date(&path) {
        Some(Reason::DatedPath)
    } else {
        folders.chain([stem]).any(is_version).then_some(Reason::OldVersion)
    }
}

/// `2026-01-05`, `20260105`, `2026-01` or `2026/01`.
fn has_date(path: &str) -> bool {
    path.match_indices("20").any(|(at, _)| {
        let digits: Vec<_> = path[at..].splitn(3, |c: char| !c.is_ascii_digit()).collect();
        let is_month = |month: &str| month.len() == 2 && ("01"..="12").contains(&month);
        !path[..at].ends_with(|c: char| c.is_ascii_digit())
            && match digits[..] {
                [whole, ..] if whole.len() >= 8 => is_month(&whole[4..6]),
                [year, month, ..] => year.len() == 4 && is_month(month),
                _ => false,
            }
    })
}

/// `v1.2`, `1.x` or `version-2`. A plain `v1` is usually an API that is still in use.
fn is_version(name: &str) -> bool {
    let number = name.trim_start_matches("version-").trim_start_matches('v');
    let is_dotted =
        number.split_once('.').is_some_and(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit() || c == 'x'));
    name == "versioned_docs"
        || (number.starts_with(|c: char| c.is_ascii_digit())
            && (name.starts_with("version-") || (is_dotted && !number.contains(['-', '_']))))
}
