//! The project's files, as they are and as history had them.

use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use super::past::Moment;
use super::scene::Scene;
use super::trail::{Fact, Trail};
use crate::formats::{layout, paths};
use crate::git::{self, Change, Mode};
use crate::mentions::extract::path_shape;
use crate::model::Result;
use crate::snapshot::Lookup;

/// More files of one name than this say no more than this many do.
const MAX_NAMESAKES: usize = 50;
const KEEPERS: &[&str] = &[".gitkeep", ".keep", ".gitignore", "README.md"];

#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) trail: &'a Trail,
}

/// The paths that end in the same names.
#[derive(Default)]
pub struct Namesakes {
    pub living: Vec<Arc<str>>,
    /// If none is living, the project's own that went last.
    pub last_lost: Option<Arc<str>>,
}

/// A glob from the project's root. A folder that it matches counts with all that is in it.
struct Pattern {
    matcher: GlobMatcher,
    /// It has no extension, so it may be meant for folders.
    fits_folders: bool,
}

impl Pattern {
    fn matches(&self, path: &str) -> bool {
        self.matcher.is_match(path)
            || (self.fits_folders && paths::ancestors(path).any(|folder| self.matcher.is_match(folder)))
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Pattern(String),
    Match(String),
    Namesakes(String),
    Emptied(String),
}

/// The folders of a glob before its first wildcard.
pub fn fixed_part(glob: &str) -> &str {
    paths::parent(&glob[..glob.find(['*', '{', '?']).unwrap_or(glob.len())])
}

impl<'a> Files<'a> {
    /// Whether the project has a file, or a folder with files, at a path.
    pub fn has(self, path: &str) -> bool {
        self.trail.note(Fact::name(path));
        self.scene.listing.has(path)
    }

    pub fn has_file(self, path: &str) -> bool {
        self.trail.note(Fact::name(path));
        self.scene.listing.has_file(path)
    }

    pub fn is_symlink(self, path: &str) -> bool {
        self.trail.note(Fact::content(path));
        self.has_file(path) && self.scene.snapshot.real_path(path).is_none_or(|real| real != path)
    }

    /// The file that a path without its extension names: `src/log.ts` for `src/log`.
    pub fn with_extension(self, path: &str) -> Option<&'a str> {
        self.trail.note(Fact::name(path));
        let (all, stem) = (self.scene.listing.all(), format!("{path}."));
        let longer = all[all.partition_point(|known| **known < *stem)..].iter().map(|next| &**next);
        // `1.intro.md` is a numbered page, and not `1` with an extension.
        longer
            .take_while(|next| next.starts_with(&stem))
            .find(|next| layout::bare_stem(next) == layout::bare_stem(path))
    }

    /// The path with a symlinked folder in it resolved, if it leads through one.
    pub fn through_symlink(self, path: &str) -> Option<String> {
        let link = paths::ancestors(path).find(|folder| self.scene.listing.has_file(folder))?;
        Some(paths::child(&self.scene.snapshot.real_path(link)?, paths::below(link, path)?)).filter(|real| real != path)
    }

    /// Every file and folder, past or present, whose name is this one but for its number, extension and letter case.
    pub fn with_stem(self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.trail.note(Fact::name(name));
        let committed = self.scene.history.map(|history| history.with_stem(name));
        committed.into_iter().flatten().chain(self.scene.uncommitted_with_stem(name).iter().map(|path| &**path))
    }

    pub fn namesakes(self, end: &str) -> Arc<Namesakes> {
        self.trail.note(Fact::name(end));
        let Scene { history, listing, .. } = self.scene;
        let all = || {
            let uncommitted = self
                .scene
                .uncommitted_with_stem(end)
                .iter()
                .map(|path| &**path)
                .filter(|path| paths::ends_in(path, end));
            history.iter().flat_map(|history| history.ending_in(end)).chain(uncommitted)
        };
        let find = || {
            let living: Vec<_> = all().filter(|path| listing.has(path)).take(MAX_NAMESAKES).map(Arc::from).collect();
            let ours = all()
                .take_while(|_| living.is_empty())
                .filter(|path| !layout::is_foreign(path) && !layout::is_sample(path));
            let last = ours
                .filter(|path| self.is_lost(path))
                .max_by_key(|path| self.removal(&[path]).map_or(u32::MAX, |change| change.number));
            Arc::new(Namesakes { last_lost: last.map(Arc::from), living })
        };
        if all().nth(4).is_none() { find() } else { self.scene.memo.get(Key::Namesakes(end.into()), find) }
    }

    fn pattern(self, glob: &str) -> Option<Arc<Pattern>> {
        self.scene.snapshot.memo().get(Key::Pattern(glob.to_owned()), || {
            // Brackets are far more often a route's folder, as in `app/[id]/`, than a class of characters.
            let escaped = glob.replace("\\[", "[").replace("\\]", "]").replace('[', "\\[").replace(']', "\\]");
            let glob_set = GlobBuilder::new(&escaped)
                .literal_separator(true)
                .backslash_escape(true)
                .empty_alternates(true)
                .build();
            Some(Arc::new(Pattern {
                matcher: glob_set.ok()?.compile_matcher(),
                fits_folders: !paths::file_name(glob).contains('.'),
            }))
        })
    }

    pub fn matches_a_file(self, glob: &str) -> bool {
        let (listing, folder) = (self.scene.listing, fixed_part(glob));
        let search = || {
            let pattern = self.pattern(glob)?;
            listing.under(folder).iter().find(|path| pattern.matches(path)).cloned()
        };
        if !folder.is_empty() && !self.has(folder) {
            return false;
        }
        let found = listing.memo().get(Key::Match(glob.to_owned()), search);
        self.trail.note(found.as_deref().map_or(Fact::ANY_NAME, Fact::name));
        found.is_some()
    }

    /// The files that a glob matched, given that it matches none now.
    pub fn past_matches(self, glob: &str) -> Vec<&'a str> {
        self.trail.note(Fact::ANY_NAME);
        let folder = fixed_part(glob);
        let deleted =
            self.scene.history.into_iter().flat_map(|history| history.maybe_lost_under(folder)).map(|path| &**path);
        let mut candidates = deleted.chain(self.scene.status.files.iter().map(String::as_str)).peekable();
        let Some(pattern) = candidates.peek().and_then(|_| self.pattern(glob)) else { return Vec::new() };
        candidates.filter(|path| pattern.matches(path) && self.is_lost(path)).collect()
    }

    /// Whether a path that is not there now was taken away. One that a merge never let in was not.
    pub fn is_lost(self, path: &str) -> bool {
        self.trail.note(Fact::name(path));
        self.is_deleted_in_work_tree(path) || self.scene.history.is_some_and(|history| history.removal(path).is_some())
    }

    /// Whether the project has or had a file or folder.
    pub fn was_ever(self, path: &str) -> bool {
        self.has(path) || self.is_lost(path)
    }

    fn is_deleted_in_work_tree(self, path: &str) -> bool {
        !self.scene.status.is_clean()
            && self.scene.status.touches(path)
            && self.scene.snapshot.committed(path).is_some()
    }

    /// The change that took away the last of some files that are all gone. `None` while that is uncommitted.
    pub fn removal(self, gone: &[&str]) -> Option<Change> {
        if gone.iter().any(|path| self.is_deleted_in_work_tree(path)) {
            return None;
        }
        gone.iter().filter_map(|path| self.scene.history?.removal(path)).max_by_key(|change| change.number)
    }

    /// The same as a moment, which the work tree has too.
    pub fn lost_at(self, gone: &[&str]) -> Moment {
        self.removal(gone).map_or(Moment::UNCOMMITTED, Moment::from)
    }

    /// Each name that a lost file or folder has had since, the latest last. That one may be gone too.
    pub fn later_names(self, path: &str) -> Vec<String> {
        let next = |path: &String| match self.removal(&[path]) {
            _ if self.has(path) => None,
            Some(removal) => {
                self.scene.history?.renamed_in(removal, path).inspect_err(|_| self.trail.note_lack()).ok()?
            }
            None => self.renamed_in_work_tree(path),
        };
        std::iter::successors(next(&path.to_owned()), next).take(git::MAX_HOPS).collect()
    }

    fn renamed_in_work_tree(self, path: &str) -> Option<String> {
        self.trail.note(Fact::ANYTHING);
        let renames = self.scene.snapshot.uncommitted_renames();
        let left = self.scene.status.files.iter().filter(|file| paths::below(path, file).is_some()).count();
        let moved = renames.iter().map(|(old, new)| (old.as_str(), new.as_str()));
        renames.get(path).cloned().or_else(|| git::moved_folder(path, left, moved).map(str::to_owned))
    }

    /// Whether the path was a folder, and never a file.
    pub fn was_folder(self, path: &str) -> bool {
        self.scene.history.is_some_and(|history| history.changes(path).next().is_none())
    }

    /// Whether a path was a folder, and all the files that it ever held pass a test.
    pub fn held_only(self, folder: &str, passes: impl Fn(&str) -> bool) -> bool {
        self.trail.note(Fact::name(folder));
        self.was_folder(folder) && self.scene.history.is_some_and(|history| history.files_under(folder).all(passes))
    }

    pub fn is_ignored(self, path: &str, is_folder: bool) -> bool {
        self.trail.note(Fact::IGNORE_RULES);
        self.scene.snapshot.is_ignored(path, is_folder)
    }

    /// Whether git ignores a path, or ignores what it held: output that was once committed by mistake is not missing.
    pub fn is_output(self, target: &str) -> bool {
        let held = match self.scene.history {
            _ if path_shape::is_glob(target) => self.past_matches(target),
            history => history.into_iter().flat_map(|history| history.files_under(target)).collect(),
        };
        let mut content = held.iter().filter(|path| !KEEPERS.contains(&paths::file_name(path))).peekable();
        self.is_ignored(target, layout::extension(target).is_none())
            || (!held.is_empty() && self.is_ignored(&paths::child(target, "any"), false))
            || (content.peek().is_some() && content.all(|path| self.is_ignored(path, false)))
    }

    /// Whether something may be there that no listing shows: behind a symlink, in a submodule, or not checked out.
    pub fn is_out_of_sight(self, target: &str) -> bool {
        let snapshot = self.scene.snapshot;
        let fixed = if path_shape::is_glob(target) { fixed_part(target) } else { target };
        // The listing has neither a submodule nor a folder that holds nothing else.
        let is_submodule = || {
            snapshot.committed(fixed).is_some_and(|entry| entry.mode == Mode::Submodule)
                || (snapshot.is_as_committed(fixed) && !self.has(fixed) && !fixed.is_empty())
        };
        match snapshot.lookup(fixed) {
            Lookup::Missing => false,
            // A folder that git left behind, with only ignored files in it, is in no commit and does not count.
            Lookup::Folder => {
                let is_linked = snapshot.real_path(fixed).is_none_or(|real| !real.eq_ignore_ascii_case(fixed));
                is_linked || is_submodule() || snapshot.is_nested_work_tree(fixed)
            }
            // A disk that ignores letter case finds `setup.md` for `Setup.md`, and a forge does not.
            Lookup::File => !self.with_stem(fixed).any(|known| known.eq_ignore_ascii_case(fixed)),
            Lookup::Unseen | Lookup::Unreadable => true,
        }
    }

    /// git keeps no empty folder, so one for drafts is gone whenever there is no draft.
    pub fn comes_and_goes(self, path: &str) -> bool {
        let count = || self.scene.history.map_or(0, |history| history.times_emptied(path));
        let version = self.removal(&[path]).map(|change| change.commit);
        self.scene.snapshot.memo().latest(Key::Emptied(path.into()), version, count) >= 3
    }

    /// A file's text through `parse`, which runs once for each version of the file.
    pub fn parsed<T: Send + Sync + 'static>(
        self,
        path: &str,
        parse: impl FnOnce(&str) -> T + 'static,
    ) -> Result<Option<Arc<T>>> {
        self.trail.note(Fact::content(path));
        let snapshot = self.scene.snapshot;
        snapshot
            .real_path(path)
            .filter(|real| real != path)
            .into_iter()
            .for_each(|real| self.trail.note(Fact::content(&real)));
        snapshot.parsed(path, parse).inspect_err(|error| self.trail.note_failure(error))
    }
}
