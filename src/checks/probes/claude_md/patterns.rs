//! Globs in instruction files, matched against the files of now and of the past.

use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashMap;

use super::Audit;
use crate::formats::paths;
use crate::git::Change;

/// A glob from the project's root. A folder that it matches counts with all that is in it.
#[derive(Clone)]
struct Pattern {
    matcher: Arc<GlobMatcher>,
    /// It has no extension, so it may be meant for folders.
    fits_folders: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct Compiled(String);

#[derive(PartialEq, Eq, Hash)]
struct Matched(String);

#[derive(PartialEq, Eq, Hash)]
struct EverMatched(String, usize);

#[derive(Default)]
struct LastMatches(FxHashMap<String, Arc<str>>);

/// The folders of a glob before its first wildcard.
pub fn fixed_part(glob: &str) -> &str {
    paths::parent(&glob[..glob.find(['*', '{', '?']).unwrap_or(glob.len())])
}

impl Pattern {
    fn matches(&self, path: &str) -> bool {
        self.matcher.is_match(path)
            || (self.fits_folders && paths::ancestors(path).any(|folder| self.matcher.is_match(folder)))
    }
}

impl Audit<'_> {
    fn pattern(&self, glob: &str) -> Option<Pattern> {
        self.cx.snapshot.memo().get(Compiled(glob.to_owned()), || {
            // Brackets are far more often a route's folder, as in `app/[id]/`, than a class of characters.
            let escaped = glob.replace('[', "\\[").replace(']', "\\]");
            let matcher = GlobBuilder::new(&escaped)
                .literal_separator(true)
                .backslash_escape(true)
                .empty_alternates(true)
                .build()
                .ok()?
                .compile_matcher();
            Some(Pattern { matcher: Arc::new(matcher), fits_folders: !paths::file_name(glob).contains('.') })
        })
    }

    pub(super) fn matches_a_file(&self, glob: &str) -> bool {
        let (files, memo) = (self.listing.under(fixed_part(glob)), self.cx.snapshot.memo());
        let search = || {
            // The file that matched in the commit before nearly always still does.
            let last = memo.table(|last: &mut LastMatches| last.0.get(glob).cloned()).flatten();
            let found = last.filter(|path| self.has(path)).or_else(|| {
                let pattern = self.pattern(glob)?;
                files.iter().find(|path| pattern.matches(path)).cloned()
            });
            found.map(|path| memo.table(|last: &mut LastMatches| last.0.insert(glob.to_owned(), path))).is_some()
        };
        !files.is_empty() && self.listing.memo().get(Matched(glob.to_owned()), search)
    }

    /// The files that a glob matched, given that it matches none now.
    pub(super) fn past_matches(&self, glob: &str) -> Vec<Arc<str>> {
        let Some(history) = self.history else { return Vec::new() };
        let matching = |files: Vec<Arc<str>>| match files.first().and_then(|_| self.pattern(glob)) {
            Some(pattern) => files.into_iter().filter(|path| pattern.matches(path)).collect(),
            None => Vec::new(),
        };
        let search = || Arc::new(matching(history.maybe_lost_under(fixed_part(glob)).cloned().collect()));
        let deleted = self.cx.snapshot.memo().get(EverMatched(glob.to_owned(), history.index_id()), search);
        let uncommitted = self.cx.snapshot.status().into_iter().flat_map(|status| &status.files);
        let uncommitted = matching(uncommitted.map(|path| path.as_str().into()).collect());
        deleted.iter().cloned().chain(uncommitted).filter(|path| self.lost(path)).collect()
    }

    /// Whether a path that is not there now was taken away. One that a merge never let in was not.
    pub(super) fn lost(&self, path: &str) -> bool {
        self.history.is_some_and(|history| history.removal(path).is_some())
            || self.cx.snapshot.committed(path).is_some()
    }

    /// The commit that took away the last of some files that are all gone. `None` while that is uncommitted.
    pub(super) fn last_removal(&self, gone: &[impl AsRef<str>]) -> Option<Change> {
        if gone.iter().any(|path| self.cx.snapshot.committed(path.as_ref()).is_some()) {
            return None;
        }
        gone.iter().filter_map(|path| self.history?.removal(path.as_ref())).max_by_key(|change| change.number)
    }
}
