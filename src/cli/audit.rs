//! `driftbook audit`

use super::Exit;
use super::check::CheckArgs;
use super::options::{LibraryArgs, ProbeArgs, SourceArgs};
use crate::engine::Engine;
use crate::model::{Kind, Result};

/// Run every check that applies, and record it. Never writes in the work tree
#[derive(clap::Args)]
#[command(after_help = "Examples:
  driftbook audit --offline
  driftbook audit --strict --new-since origin/main   Fail only on drift that this branch brings")]
pub struct Args {
    #[command(flatten)]
    check: CheckArgs,
    #[command(flatten)]
    library: LibraryArgs,
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    probes: ProbeArgs,
}

impl Args {
    pub fn run(self, engine: Engine) -> Result<Exit> {
        let mut options = self.check.options();
        self.library.apply(&mut options, &engine.project);
        self.sources.apply(&mut options);
        self.probes.apply(&mut options, &engine.project);
        self.check.run(engine, &[Kind::Staleness, Kind::Grounding, Kind::Probe], options, false)
    }
}
