//! Globs in instruction files, matched against the files of now and of the past.

use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use super::Audit;
use crate::formats::paths;
use crate::git::Change;

/// A glob from the project's root. A folder that it matches counts with all that is in it.
#[derive(Clone)]
pub struct Pattern {
    /// The folders before the first wildcard.
    pub folder: Arc<str>,
    matcher: Arc<GlobMatcher>,
}

#[derive(PartialEq, Eq, Hash)]
struct Compiled(String);

#[derive(PartialEq, Eq, Hash)]
struct Matched(String);

/// The folders of a glob before its first wildcard.
pub fn fixed_part(glob: &str) -> &str {
    paths::parent(&glob[..glob.find(['*', '{', '?']).unwrap_or(glob.len())])
}

impl Pattern {
    fn matches(&self, path: &str) -> bool {
        std::iter::once(path)
            .chain(paths::ancestors(path))
            .take_while(|path| path.len() > self.folder.len())
            .any(|path| self.matcher.is_match(path))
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
            Some(Pattern { folder: fixed_part(glob).into(), matcher: Arc::new(matcher) })
        })
    }

    pub(super) fn matches_a_file(&self, glob: &str) -> bool {
        let files = self.listing.under(fixed_part(glob));
        let search = || self.pattern(glob).is_some_and(|pattern| files.iter().any(|path| pattern.matches(path)));
        !files.is_empty() && self.listing.memo().get(Matched(glob.to_owned()), search)
    }

    /// The files that a glob ever matched.
    pub(super) fn past_matches(&self, glob: &str) -> Vec<&str> {
        let mut files = self.history.into_iter().flat_map(|history| history.files_under(fixed_part(glob))).peekable();
        let Some(pattern) = files.peek().and_then(|_| self.pattern(glob)) else { return Vec::new() };
        files.filter(|path| pattern.matches(path)).collect()
    }

    /// The commit that took away the last of some files that are all gone. `None` while that is uncommitted.
    pub(super) fn last_removal(&self, gone: &[&str]) -> Option<Change> {
        if gone.iter().any(|path| self.cx.snapshot.committed(path).is_some()) {
            return None;
        }
        gone.iter().filter_map(|path| self.history?.removal(path)).max_by_key(|change| change.number)
    }
}
