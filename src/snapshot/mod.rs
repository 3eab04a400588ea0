//! A snapshot is the project's files at one time: the work tree, or a commit.
//!
//! Checks read nothing else, so replaying a past commit is the same code as checking the work tree. Paths are relative
//! to the project root, with `/`, and `""` is the root itself. A name that is not UTF-8 has U+FFFD for its bad bytes, and
//! is read under that spelling.

mod commit;
mod disk;
mod glimpses;
mod hashing;
mod ignores;
mod link_files;
mod listing;
mod memo;
mod project;
mod renames;
mod walk;

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

pub use disk::Metadata;
pub use glimpses::Glimpses;
pub use hashing::{Hashed, Progress};
pub use listing::Listing;
pub use memo::Memo;
pub use project::Project;
pub use walk::{Found, FoundKind};

use crate::formats::text;
use crate::git::{Entry, History, Mode, Repo, Stamp, Status};
use crate::model::{Basis, CommitId, Error, ObjectId, Result, Time};

/// The most that is read of a file that gets parsed.
pub const PARSE_LIMIT: u64 = 32 << 20;

const AMBIGUOUS_NAME: &str = "its name is not UTF-8, and another name in that folder differs only in such bytes";

/// What is at a path, once symlinks are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    File,
    Folder,
    Missing,
    /// Something may be there, but this snapshot cannot see it: submodule content, a path outside a sparse checkout,
    /// or in a commit a symlink that leaves the project.
    Unseen,
    /// It is there, but cannot be read: a FIFO, a device, a symlink loop, no permission.
    Unreadable,
}

pub struct Snapshot {
    project: Arc<Project>,
    is_work_tree: bool,
    /// The commit itself, or the work tree's HEAD.
    commit: Option<CommitId>,
    /// That commit's tree of the project.
    tree: Option<ObjectId>,
    status: OnceLock<Result<Status>>,
    /// The stamps of the files that were hashed, which a status that is read later need not look up again.
    hashed: Mutex<Vec<Stamp>>,
    glimpses: Mutex<Glimpses>,
    listing: OnceLock<Result<Arc<Listing>>>,
    history: OnceLock<Result<Option<History>>>,
    renames: OnceLock<std::collections::BTreeMap<String, String>>,
    /// Parses of work-tree files, which have no blob id to be shared by.
    local: Memo,
    /// See [`Self::unread`]. The snapshots of other commits that were taken from this one share it.
    unread: Arc<OnceLock<Error>>,
    /// See [`Self::with_contents`].
    drafts: std::collections::BTreeMap<String, Vec<u8>>,
}

impl Snapshot {
    pub fn work_tree(project: &Arc<Project>) -> Result<Self> {
        if project.repo().is_some_and(|repo| repo.work_dir().is_none()) {
            return Err(Error::new("this is a bare repository, with no work tree to check")
                .hint("Check a commit with `--at HEAD`."));
        }
        Self::new(project, project.repo().map(|repo| repo.head()).transpose()?.flatten(), true)
    }

    pub fn at(project: &Arc<Project>, commit: CommitId) -> Result<Self> {
        Self::new(project, Some(commit), false)
    }

    /// Another commit of the same project.
    pub fn of_commit(&self, commit: CommitId) -> Result<Self> {
        Ok(Self { unread: self.unread.clone(), ..Self::at(&self.project, commit)? })
    }

    /// The same snapshot as it would be if some files held other bytes. They count as uncommitted edits.
    pub fn with_contents(&self, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result<Self> {
        let drafts: std::collections::BTreeMap<_, _> = files.into_iter().collect();
        let status = self.status().cloned().map(|mut status| {
            status.files.extend(drafts.keys().cloned());
            status
        });
        Ok(Self { drafts, status: status.into(), ..Self::new(&self.project, self.commit, self.is_work_tree)? })
    }

    fn draft(&self, path: &str) -> Option<&Vec<u8>> {
        if self.drafts.is_empty() {
            None
        } else {
            self.drafts.get(path).or_else(|| self.drafts.get(&self.real_path(path)?))
        }
    }

    fn new(project: &Arc<Project>, commit: Option<CommitId>, is_work_tree: bool) -> Result<Self> {
        let tree = project.repo().zip(commit).map(|(repo, commit)| repo.project_tree(commit)).transpose()?.flatten();
        if let (Some(repo), Some(tree), false) = (project.repo(), tree, is_work_tree) {
            repo.tree(tree)?;
        }
        let (status, listing, history) = Default::default();
        Ok(Self {
            project: project.clone(),
            is_work_tree,
            commit,
            tree,
            status,
            hashed: Mutex::default(),
            glimpses: Mutex::default(),
            listing,
            history,
            renames: OnceLock::new(),
            local: Memo::default(),
            unread: Arc::default(),
            drafts: Default::default(),
        })
    }

    pub fn is_work_tree(&self) -> bool {
        self.is_work_tree
    }

    /// The commit itself, or the work tree's HEAD. `None` outside git and before the first commit.
    pub fn commit(&self) -> Option<CommitId> {
        self.commit
    }

    pub fn repo(&self) -> Option<&Arc<Repo>> {
        self.project.repo()
    }

    /// The project's folder on disk.
    pub fn root(&self) -> &Path {
        self.project.root()
    }

    /// Results that outlive this snapshot, so that a replay computes them once.
    pub fn memo(&self) -> &Memo {
        self.project.memo()
    }

    /// The past up to [`Self::commit`]. The first call reads the whole history, so ask only when there is a question.
    pub fn history(&self) -> Result<Option<&History>> {
        let history = self
            .history
            .get_or_init(|| self.repo().zip(self.commit).map(|(repo, commit)| repo.history(commit)).transpose());
        history.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// The uncommitted changes: none in a commit, or outside git.
    pub fn status(&self) -> Result<&Status> {
        let read = || match self.repo().filter(|_| self.is_work_tree) {
            Some(repo) => {
                repo.status(&self.hashed.lock().map(|mut stamps| std::mem::take(&mut *stamps)).unwrap_or_default())
            }
            None => Ok(Status::default()),
        };
        self.status.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// The first missing object that a method which cannot fail has answered without, such as [`Self::committed`].
    ///
    /// Whatever was judged by that answer may be wrong, so the run decides nothing. A check that can say more exactly
    /// what is undecided uses the method's `try_` form, which leaves this alone.
    pub fn unread(&self) -> Option<&Error> {
        self.unread.get()
    }

    fn noting<T>(&self, answer: Result<T>) -> Option<T> {
        answer.map_err(|error| error.is_missing_object().then(|| self.unread.set(error))).ok()
    }

    /// What [`Self::commit`] holds at a path, without following symlinks.
    pub fn committed(&self, path: &str) -> Option<Entry> {
        self.noting(self.try_committed(path))?
    }

    pub fn try_committed(&self, path: &str) -> Result<Option<Entry>> {
        self.repo().zip(self.tree).map_or(Ok(None), |(repo, tree)| repo.entry(tree, path))
    }

    /// Whether a file or folder is in the commit, and has no uncommitted change.
    pub fn is_as_committed(&self, path: &str) -> bool {
        self.committed(path).is_some() && self.noting(self.status()).is_some_and(|status| !status.touches(path))
    }

    /// What a finding in this file rests on.
    pub fn basis(&self, path: &str) -> Basis {
        if !self.is_work_tree || matches!(self.noting(self.follow(path)), Some(commit::Followed::Found(..))) {
            Basis::Git
        } else {
            Basis::Untracked
        }
    }

    /// Unreadable git objects count as `Unreadable`. [`Self::read`] gives the cause.
    pub fn lookup(&self, path: &str) -> Lookup {
        self.noting(self.try_lookup(path)).unwrap_or(Lookup::Unreadable)
    }

    /// An error only where git lacks an object.
    pub fn try_lookup(&self, path: &str) -> Result<Lookup> {
        if self.is_work_tree {
            return Ok(match disk::lookup(self.glimpsed(path)) {
                Lookup::Missing if self.is_left_out_of_checkout(path)? => Lookup::Unseen,
                seen => seen,
            });
        }
        Ok(match self.follow(path)? {
            commit::Followed::Found(_, Entry { mode: Mode::File, .. }) => Lookup::File,
            commit::Followed::Found(..) => Lookup::Folder,
            commit::Followed::Missing => Lookup::Missing,
            commit::Followed::Unseen => Lookup::Unseen,
            commit::Followed::Unfollowable(_) => Lookup::Unreadable,
        })
    }

    fn is_left_out_of_checkout(&self, path: &str) -> Result<bool> {
        let in_submodule = |folder| self.committed(folder).is_some_and(|entry| entry.mode == Mode::Submodule);
        Ok(match self.try_committed(path)? {
            // If the index cannot be read, there is no telling that the file was deleted.
            Some(entry) => entry.mode != Mode::Symlink && !self.status().is_ok_and(|status| status.touches(path)),
            None => crate::formats::paths::ancestors(path).any(in_submodule),
        })
    }

    /// The path with its symlinks resolved. `None` if it is missing or leaves the project.
    pub fn real_path(&self, path: &str) -> Option<String> {
        if self.is_work_tree {
            return self.project.relative(&dunce::canonicalize(self.glimpsed(path).ok()?).ok()?);
        }
        match self.noting(self.follow(path))? {
            commit::Followed::Found(real, _) => Some(real.into_owned()),
            _ => None,
        }
    }

    /// In a commit, the id of what is at a path. Equal ids mean equal content, so they make keys for [`Memo`].
    pub fn object_id(&self, path: &str) -> Option<ObjectId> {
        match (!self.is_work_tree && self.draft(path).is_none()).then(|| self.follow(path))? {
            Ok(commit::Followed::Found(_, entry)) => Some(entry.id),
            _ => None,
        }
    }

    /// A file's bytes; `None` if it is missing. A file over `limit` is refused before it is read.
    ///
    /// In the work tree, and only there, `path` may also be absolute.
    pub fn read(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        if let Some(draft) = self.draft(path) {
            return Ok(Some(draft.clone()));
        }
        if self.is_work_tree { disk::read(self.glimpsed(path), path, limit) } else { self.read_blob(path, limit) }
    }

    /// The same, but a file that a sparse checkout leaves out is read from HEAD.
    pub fn read_beyond_checkout(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        match self.read(path, limit)? {
            None if self.is_work_tree
                && self.try_committed(path)?.is_some()
                && self.is_left_out_of_checkout(path)? =>
            {
                self.read_blob(path, limit)
            }
            read => Ok(read),
        }
    }

    /// Where a path is in the work tree. `path` may be absolute.
    pub fn on_disk(&self, path: &str) -> std::io::Result<std::path::PathBuf> {
        disk::locate(self.root(), &self.through_link_files(path)?)
    }

    /// A file's text, decoded and with `\n` line ends; `None` if it is missing.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        let decode =
            |bytes: Vec<u8>| text::from_bytes(&bytes).map_err(|bad| bad.in_file(path).hint("Save it as UTF-8 text."));
        self.read(path, PARSE_LIMIT)?.map(decode).transpose()
    }

    /// A file's text through `parse`, which runs once for each version of the file; `None` if it is missing.
    pub fn parsed<T, F>(&self, path: &str, parse: F) -> Result<Option<Arc<T>>>
    where
        T: Send + Sync + 'static,
        F: FnOnce(&str) -> T + 'static,
    {
        let slot = (std::any::TypeId::of::<F>(), path.to_owned());
        let compute = || Ok(self.text(path)?.map(|text| Arc::new(parse(&text))));
        match self.object_id(path) {
            _ if self.is_work_tree => self.local.get(slot, compute),
            Some(blob) => self.memo().latest(slot, blob, compute),
            None => compute(),
        }
    }

    /// Size and modification time, which only the work tree has. `path` may be absolute.
    pub fn metadata(&self, path: &str) -> Option<Metadata> {
        self.is_work_tree.then(|| disk::metadata(&self.on_disk(path).ok()?))?
    }

    /// When a file last changed: its last commit, or its modification time if it is modified or untracked.
    pub fn changed_at(&self, path: &str) -> Result<Option<(Time, Option<CommitId>)>> {
        let real = self.real_path(path);
        if let Some(real) = real.filter(|real| self.is_as_committed(real)) {
            let Some(history) = self.history()? else { return Ok(None) };
            let last = history.last_change(&real);
            history.require_trees_after(last)?;
            return Ok(last.map(|change| (change.time, Some(change.commit))));
        }
        Ok(self.metadata(path).map(|metadata| (metadata.modified, None)))
    }
}

fn too_large(path: &str, size: u64, limit: u64) -> Error {
    Error::new(format!("{path} is {} MiB, over the limit of {} MiB", size.div_ceil(1 << 20), limit >> 20))
        .hint("Split the file.")
}
