//! `driftbook stale`

use super::Exit;
use super::check::CheckArgs;
use super::options::LibraryArgs;
use crate::engine::Engine;
use crate::model::{Kind, Result};

/// Compare the library's files with the hashes in its shelf-index
#[derive(clap::Args)]
#[command(after_help = "Examples:
  driftbook stale --strict
  driftbook stale --library docs/kb --no-write")]
pub struct Args {
    /// Do not append an entry to the library's log.md
    #[arg(long)]
    no_write: bool,
    #[command(flatten)]
    check: CheckArgs,
    #[command(flatten)]
    library: LibraryArgs,
}

impl Args {
    pub fn run(self, engine: Engine) -> Result<Exit> {
        let mut options = self.check.options();
        self.library.apply(&mut options, &engine.project);
        self.check.run(engine, &[Kind::Staleness], options, !self.no_write)
    }
}
