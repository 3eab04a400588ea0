//! A class of Java, Kotlin or PHP whose file declares another namespace than it did. One that is gone is a dead name by itself.

use super::{Suspect, unknown};
use crate::formats::code::{self, Renamed};
use crate::formats::{layout, paths};
use crate::git::Change;
use crate::mentions::facts::{Case, Moment};
use crate::mentions::reason::Reason;
use crate::mentions::ruling::Ruling;

/// A class that more files are called after is not followed.
const MAX_FILES: usize = 20;

pub(super) fn find<'a>(case: Case<'a>, namespace: &str, name: &str) -> Result<Suspect<'a>, Ruling> {
    let Case { files, past, mention, .. } = case;
    let is_its_file = |path: &str| {
        let parts = paths::file_name(path).split_once('.');
        parts.is_some_and(|(stem, end)| stem == name && ["java", "kt", "php"].contains(&end))
    };
    let all: Vec<_> = files.with_stem(name).filter(|path| is_its_file(path)).take(MAX_FILES + 1).collect();
    if all.len() > MAX_FILES {
        return Err(Reason::Convention.into());
    }
    let declared = |path: &str| Option::clone(&*files.parsed(path, code::namespace_of).ok()??);
    let living: Vec<_> = all.iter().copied().filter(|path| files.has(path)).collect();
    if living.is_empty() {
        return Err(Reason::NeverHad.into());
    }
    if let Some(path) = living.iter().find(|path| declared(path).is_some_and(|own| own == namespace)) {
        return Err(Ruling::at(Reason::Defined, path));
    }
    let declares_it = |version: &Change| {
        past.ask(version.blob, "namespace", code::namespace_of).flatten().is_some_and(|own| own == namespace)
    };
    let moved = |path: &'a str| {
        let versions = past.versions_of(path);
        let next = versions.get(versions.iter().rposition(declares_it)? + 1).copied();
        let (end, now) = match files.has(path) {
            true => (next, path.to_owned()),
            false => (next.or_else(|| files.removal(&[path])), files.later_names(path).pop()?),
        };
        let own = declared(&now).filter(|_| is_its_file(&now) && !layout::is_foreign(path))?;
        let is_certain = layout::is_test(&now) == layout::is_test(path) && case.speaks_for(&now);
        let successor = Renamed { name: format!("{own}{}", &mention.text[namespace.len()..]), is_certain };
        let moment = end.map_or(Moment::UNCOMMITTED, Moment::from);
        Some(Suspect { case, path: path.to_owned(), moment, successor: Some(successor) })
    };
    all.into_iter().filter_map(moved).max_by_key(|suspect| suspect.moment).ok_or_else(|| unknown(case, true))
}
