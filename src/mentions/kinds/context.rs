//! Tests that the filters of several kinds share. Most are for the documents that only `doc-audit` reads, which are often
//! written for the project's users and about their projects.

use std::sync::Arc;

use crate::formats::{code, layout, paths};
use crate::mentions::extract::Sentence;
use crate::mentions::facts::{Case, Present};

#[rustfmt::skip]
const CHANGE_TITLES: &[&str] = &[
    "before", "migration", "migrations guide", "migrating", "migrate from", "upgrade guide", "upgrading",
    "upgrade from", "breaking", "deprecated", "deprecations", "legacy", "removed", "history", "historical", "changelog",
    "changes", "whats new", "previous", "old", "background", "future", "proposed", "proposal", "planned", "roadmap",
    "alternatives", "rejected", "before and after", "resolved", "fixed", "completed", "( was",
];
/// These head the notes that people and agents keep of a piece of work.
#[rustfmt::skip]
const WORK_TITLES: &[&str] = &[
    "task :", "iteration", "sprint", "recommendations", "improvement", "improvements", "critical analysis", "root cause",
    "implementation plan", "implementation summary", "implementation status", "implementation report", "findings",
    "refactoring", "what was", "fixes", "rollback", "lessons learned",
];
/// An item that starts with one of these tells what somebody did.
#[rustfmt::skip]
const DEEDS: &[&str] = &[
    "added", "introduced", "fixed", "implemented", "created", "extended", "updated", "refactored", "modified", "changed",
    "enhanced",
];
#[rustfmt::skip]
const CHANGE_WORDS: &[&str] = &[
    "was", "were", "had", "used to", "previously", "formerly", "earlier", "older", "old", "legacy", "deprecated",
    "replaces", "replaced", "renamed", "removed", "would", "proposed", "prior to", "originally", "files to modify",
    "to be implemented",
];
#[rustfmt::skip]
const CHANGE_NAMES: &[&str] = &[
    "migration", "migrations", "migrating", "migrate", "upgrade", "upgrading", "upgrades", "breaking", "deprecated",
    "deprecations", "comparison", "vs",
];
#[rustfmt::skip]
const READERS: &[&str] = &[
    "your project", "your projects", "your app", "your application", "your repo", "your repository", "your own",
    "your workspace", "your code", "your codebase", "in your", "to your", "of your", "from your", "your _",
    "users project", "target project", "generated project", "new project",
];

/// Whether the page, a heading over the mention or its sentence is about how things were or might be.
pub fn tells_of_change(case: Case) -> bool {
    let path = case.document.path.to_lowercase();
    let is_named = |name: &str| name.split(['-', '_', '.']).any(|word| CHANGE_NAMES.contains(&word));
    let is_of_change = |title| {
        (Sentence::is_titled(title, CHANGE_TITLES) && !Sentence::is_titled(title, BEFORE_DOING))
            || (case.document.purpose.is_none() && Sentence::is_titled(title, WORK_TITLES))
    };
    let sentence = case.page.sentence(case.mention);
    is_named(layout::stem(&path))
        || is_named(paths::file_name(paths::parent(&path)))
        || case.page.headings_over(case.mention).any(is_of_change)
        || sentence.says(CHANGE_WORDS)
        || sentence.opens_with(DEEDS)
        || sentence.is_led_in_by(CHANGE_LEAD_INS)
        || sentence.is_about(OLD_RELEASES)
}

const OLD_RELEASES: &[&str] = &["an older version", "an earlier version", "an old version", "a previous version"];
const CHANGE_LEAD_INS: &[&str] = &["before :", "before (", "old", "previously", "legacy", "deprecated", "instead of"];
/// These head instructions, though they have a word of [`CHANGE_TITLES`].
#[rustfmt::skip]
const BEFORE_DOING: &[&str] = &[
    "before you", "before committing", "before submitting", "before starting", "before pushing", "before opening",
    "before making", "before running", "making changes", "your changes", "code changes", "submitting changes",
    "background jobs", "background tasks",
];

pub fn is_about_the_readers_project(case: Case) -> bool {
    case.page.sentence(case.mention).is_about(READERS)
}

/// Whether a word is the name of the project, of one of its packages or of one of its programs.
pub fn is_own_name(case: Case, word: &str, may_be_short: bool) -> bool {
    let (word, manifests) = (code::parts(word).concat(), case.manifests.all());
    let names = case.scene.memo.get(OwnNames, || {
        let manifests = manifests.filter(|present| !layout::is_sample(&present.path)).filter_map(Present::manifest);
        let names = manifests.flat_map(|manifest| manifest.name.iter().chain(&manifest.programs)).map(String::as_str);
        let repository =
            case.scene.remote.map_or_else(|| case.scene.snapshot.root().to_str(), |(remote, _)| Some(&remote.path));
        names.chain(repository).map(|name| code::parts(paths::file_name(name))).collect::<Arc<[_]>>()
    });
    let is_this = |parts: &Vec<String>| {
        let initials = parts.iter().filter_map(|part| part.chars().next());
        parts.iter().flat_map(|part| part.chars()).eq(word.chars())
            || (may_be_short && (parts.first() == Some(&word) || (parts.len() > 1 && initials.eq(word.chars()))))
    };
    names.iter().any(is_this) || ["cmd", "bin"].iter().any(|folder| case.files.has(&paths::child(folder, &word)))
}

#[derive(PartialEq, Eq, Hash)]
struct OwnNames;
