//! `driftbook ground`

use super::Exit;
use super::check::CheckArgs;
use super::options::SourceArgs;
use crate::engine::Engine;
use crate::model::{Kind, Result};

/// Check that the cited URLs, paths and MCP resources still say what the knowledge base read
#[derive(clap::Args)]
#[command(after_help = "Examples:
  driftbook ground
  driftbook ground --allow-host wiki.internal --allow-mcp notes --no-write")]
pub struct Args {
    /// Write no ledger notes and no closeout file
    #[arg(long)]
    no_write: bool,
    #[command(flatten)]
    check: CheckArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

impl Args {
    pub fn run(self, mut engine: Engine) -> Result<Exit> {
        let mut options = self.check.options();
        self.sources.apply(&mut options);
        let audit = self.check.audit(&mut engine, &[Kind::Grounding], options, !self.no_write);
        self.check.conclude(&engine, &audit)
    }
}
