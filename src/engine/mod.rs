//! The commands' work: take a snapshot, run checks, record the runs, apply edits. Nothing here prints.

mod audit;
mod backfill;
mod diff;
mod evaluate;
pub mod ground;
pub mod handover;
mod log_entry;
mod new_since;
mod patch;
mod place;
mod recording;
mod replay;
mod rewind;
mod waive;
mod why;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use audit::{Audit, Checked, Request};
pub use backfill::{Backfill, Backfilled, Every};
pub use diff::{Diff, End};
pub use why::{Episode, Story};

use crate::model::{Error, Result, Time};
use crate::snapshot::Project;
use crate::store::{Reader, Store};

pub struct Engine {
    pub project: Arc<Project>,
    /// The clock, or what `--as-of` puts in its place.
    pub now: Time,
    /// From `--project`.
    pub project_name: Option<String>,
    store_path: PathBuf,
    /// The store is the project's default one.
    is_home: bool,
    /// Opened on first use, so that a check that does not apply leaves nothing behind.
    store: Option<Store>,
    tags_recorded: bool,
}

impl Engine {
    pub fn new(
        root: Option<&Path>,
        db: Option<PathBuf>,
        as_of: Option<Time>,
        project_name: Option<String>,
    ) -> Result<Self> {
        let project = Project::open(root)?;
        let home = match project.repo() {
            Some(repo) => repo.common_dir().join("driftbook"),
            None => project.root().join(".driftbook"),
        };
        Ok(Self {
            now: as_of.unwrap_or_else(|| std::time::SystemTime::now().into()),
            is_home: db.is_none(),
            store_path: db.unwrap_or_else(|| home.join("history.db")),
            project,
            project_name,
            store: None,
            tags_recorded: false,
        })
    }

    pub fn store_path(&self) -> &Path {
        &self.store_path
    }

    /// The store, for writing. It is created if need be.
    pub fn store(&mut self) -> Result<&mut Store> {
        let store = match self.store.take() {
            Some(store) => store,
            None => {
                self.refuse_planted_links()?;
                Store::open(&self.store_path)?
            }
        };
        Ok(self.store.insert(store))
    }

    /// Outside git the default store is in the project, which could hold symlinks in its place.
    fn refuse_planted_links(&self) -> Result<()> {
        let Some(folder) = self.store_path.parent().filter(|_| self.is_home && self.project.repo().is_none()) else {
            return Ok(());
        };
        let inside = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        match std::iter::once(folder.to_owned()).chain(inside).find(|path| path.is_symlink()) {
            Some(link) => Err(Error::new(format!("{} is a symlink, so the store was not opened", link.display()))
                .hint("Remove it, or name a store with `--db`.")),
            None => Ok(()),
        }
    }

    /// Reads the store if there is one, and creates none.
    pub fn read<T>(&self, read: impl FnOnce(Reader) -> Result<T>) -> Result<Option<T>> {
        match &self.store {
            Some(store) => read(store.reader()).map(Some),
            None => Store::open_to_read(&self.store_path)?.map(|store| read(store.reader())).transpose(),
        }
    }

    /// Reads the store, for a command that has nothing to say without one.
    pub fn read_history<T>(&self, read: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        self.read(read)?.ok_or_else(|| self.no_history())
    }

    /// A connection that cannot write.
    pub fn history(&self) -> Result<Store> {
        Store::open_to_read(&self.store_path)?.ok_or_else(|| self.no_history())
    }

    fn no_history(&self) -> Error {
        Error::new(format!("there is no history yet at {}", self.store_path.display()))
            .hint("Run `driftbook audit` first, or `driftbook backfill` to replay the project's past.")
    }
}
