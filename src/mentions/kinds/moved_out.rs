//! Signs that a name or a path which the project has lost is still good, since it is another package's now, or always was.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::context;
use super::name::is_definition;
use crate::formats::code::{Level, Word};
use crate::formats::paths;
use crate::mentions::document::Purpose;
use crate::mentions::extract::{Form, Sentence};
use crate::mentions::facts::{Case, Fall, Moment, is_manifest};
use crate::model::MentionKind;

/// A page is judged by this many of its names.
const SAMPLED_NAMES: usize = 200;
/// In files.
const SMALL_CHANGE: usize = 8;
const MOVES: &[&str] = &["move", "moved", "moving", "migrate", "migrated", "extract", "extracted", "split", "transfer"];
#[rustfmt::skip]
const HANDOVERS: &[&str] = &[
    "extract", "extracted", "extracting", "replace", "replaced", "replacing", "migrate", "migrated", "migrating",
];
/// What a line has if it installs or imports a package.
const TAKES: &[&str] = &["install ", " add ", "npm i ", "from '", "from \"", "require(", "<artifactId>"];

/// The key under which a page's possible companions are remembered.
#[derive(PartialEq, Eq, Hash)]
struct Companions(Arc<str>);

/// Its whole package went, and people who know that go on keeping the page, or call it a move. A
/// symlink in the place of its file says the same.
pub fn went_with_its_package(case: Case, path: &str, moment: Moment) -> bool {
    let Case { files, past, scene, document, .. } = case;
    if files.is_symlink(path) {
        return true;
    }
    let Some(history) = scene.history.filter(|_| !files.has(paths::parent(path))) else { return false };
    let is_mark = |file: &str| is_manifest(file) || paths::file_name(file).starts_with("LICENSE");
    let was_package = |folder| history.files_under(folder).any(|file| paths::parent(file) == folder && is_mark(file));
    let subject = subject(case, moment);
    let says = |phrases| Sentence::is_titled(&subject, phrases);
    let is_known =
        says(MOVES) || past.versions_of(&document.path).last().is_some_and(|edit| edit.number >= moment.number);
    files.is_out_of_sight(path)
        || (says(MOVES) && says(&["repo", "repository"]))
        || past.versions_of(".gitmodules").iter().any(|edit| edit.number == moment.number)
        || (is_known && paths::ancestors(path).take_while(|folder| !files.has(folder)).any(was_package))
}

/// Empty for a change that is not committed.
fn subject(case: Case, moment: Moment) -> String {
    let commit = moment.commit.zip(case.scene.history).and_then(|(commit, history)| history.repo().commit(commit).ok());
    commit.map(|commit| commit.info.subject.clone()).unwrap_or_default()
}

/// "Replace our parser with tides" leaves the parser's names and files as they were, in a dependency.
pub fn was_handed_over(case: Case, moment: Moment) -> bool {
    if !Sentence::is_titled(&subject(case, moment), HANDOVERS) {
        return false;
    }
    let change = case.past.touched_at(moment);
    change.has_manifest && change.count > SMALL_CHANGE
}

/// A large change deleted its file, and that file's folder or some dependency with it. Such a change hands a feature to a
/// library, or starts a new major version, as often as it ends one.
pub fn went_wholesale(case: Case, Fall { path, moment, .. }: Fall) -> bool {
    let change = case.past.touched_at(moment);
    change.count > SMALL_CHANGE
        && change.deleted.contains(path)
        && !case.files.has_file(path)
        && (!case.files.has(paths::parent(path)) || change.has_manifest)
}

/// `Docked = "boat_docked"` became `Docked = events.Docked`, so the program still says `boat_docked`.
pub fn became_an_alias(case: Case, name: &str, Fall { level, path, moment }: Fall) -> bool {
    fn assignments(text: &str) -> impl Iterator<Item = (&str, &str)> {
        text.lines().filter_map(|line| line.split_once(" = ")).map(|(constant, value)| (constant.trim(), value))
    }
    let is_alias = |old: &str, new: &str| {
        let held = assignments(old).find(|(_, value)| value.split(['"', '\'']).nth(1) == Some(name));
        let now = held.and_then(|(held, _)| assignments(new).find(|(constant, _)| *constant == held));
        now.is_some_and(|(_, value)| !value.contains(['"', '\'']))
    };
    level == Level::Quoted && case.past.ask_of_change(path, moment, ("alias", name), is_alias) == Some(true)
}

/// The page installs or imports a package such as `harbour-ferry`, which has the project's name and is not in it.
pub fn is_about_a_companion(case: Case) -> bool {
    let Some((remote, _)) = case.scene.remote else { return false };
    let start = format!("{}-", paths::file_name(&remote.path).to_lowercase());
    let is_here = |package: &str| {
        let mut names = case.manifests.all().filter_map(|present| present.manifest()?.name.as_deref());
        names.any(|name| paths::file_name(name).replace('_', "-").eq_ignore_ascii_case(package))
    };
    let packages = case.scene.memo.get(Companions(case.document.path.clone()), || {
        let lines = case.page.text.lines();
        let lines = lines.filter(|line| line.contains(&start) && TAKES.iter().any(|cue| line.contains(cue)));
        let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '-'));
        words.filter(|word| word.starts_with(&start)).take(20).map(str::to_owned).collect::<Arc<[_]>>()
    });
    packages.iter().any(|package| !is_here(package))
}

/// A sample imports the name from a package that is not the project's: `from 'tides'`, or `from tides.table import`.
/// On a site, `from './tides'` is a file of the reader's.
pub fn is_imported_from_elsewhere(case: Case, name: &str) -> bool {
    let is_foreign = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["from", module, "import", ..] if !module.starts_with('.') => {
            let path = module.split('.').take(2).collect::<Vec<_>>().join("/");
            let is_it = |known: &str| paths::ends_in(known.trim_end_matches(".py"), &path);
            !case.files.with_stem(&path).any(is_it)
                && !context::is_own_name(case, path.split('/').next().unwrap_or_default(), true)
        }
        ["import", .., "from", module] => {
            let module = module.trim_matches(['"', '\'', ';']);
            let package = module.split('/').nth(usize::from(module.starts_with('@'))).unwrap_or_default();
            let is_package = module.trim_start_matches('@').starts_with(char::is_alphabetic);
            let is_the_readers = module.starts_with('.') && case.document.site.is_some();
            is_the_readers || (is_package && !context::is_own_name(case, package, false) && !case.files.has(package))
        }
        _ => false,
    };
    case.page.sample_lines_with(name).any(is_foreign)
}

/// The page describes one package of several, and the file is not of it. An example or a manual is about the others.
pub fn is_outside_the_package(Case { document, manifests, .. }: Case, file: &str) -> bool {
    if document.site.is_some() || document.purpose.is_some() || document.is_sample() {
        return false;
    }
    let folders = manifests.all().map(|present| paths::parent(&present.path));
    let own = folders.filter(|folder| paths::below(folder, &document.path).is_some()).max_by_key(|folder| folder.len());
    own.is_some_and(|own| !["docs", "doc"].contains(&own) && paths::below(own, file).is_none())
}

/// The last `git clone` before a command is of another repository, and a `cd` has entered it.
pub fn is_run_in_another_clone(case: Case) -> bool {
    let clone = case.page.listings.clone_around(case.mention.span);
    case.scene.remote.is_some() && clone.is_some_and(|name| !context::is_own_name(case, name, true))
}

/// Most names on the page were never the project's, so it is about a library, or its samples are made up.
pub fn is_about_other_code(case: Case) -> bool {
    let symbols = case
        .page
        .mentions
        .iter()
        .filter(|mention| mention.kind == MentionKind::Symbol && mention.form != Form::FullName)
        .take(SAMPLED_NAMES);
    let names: FxHashSet<_> = symbols.map(|mention| Word::of(&mention.text)).collect();
    let strangers = names.iter().filter(|name| case.source.latest(**name).is_none()).count();
    let is_own =
        |name: &&Word| is_definition(case.source.level(**name)) || case.source.fall(**name, is_definition).is_some();
    strangers >= 4 && strangers > names.iter().filter(is_own).count() && !case.document.is(Purpose::Memory)
}
