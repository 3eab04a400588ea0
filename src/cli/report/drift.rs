//! `driftbook report drift`

use super::BranchArgs;
use super::output::OutputArgs;
use crate::cli::Exit;
use crate::engine::Engine;
use crate::model::Result;
use crate::report::drift;

/// Draw drift over time, as one HTML file
///
/// The page covers every project in the store, unless --project names one.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  driftbook backfill && driftbook report drift -o drift.html
  driftbook report drift --db all-projects.db -o organisation.html")]
pub struct Args {
    #[command(flatten)]
    branch: BranchArgs,
    /// The format
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Html,
}

impl Args {
    pub fn run(self, engine: Engine) -> Result<Exit> {
        let Format::Html = self.output.format(self.format)?;
        self.output.write(self.branch.read(&engine, drift::html)?)?;
        Ok(Exit::Success)
    }
}
