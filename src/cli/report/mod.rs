//! `driftbook report`

mod closeout;

use super::Exit;
use crate::engine::Engine;
use crate::model::Result;

/// Write a document from the recorded history
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    report: Report,
}

#[derive(clap::Subcommand)]
enum Report {
    Closeout(closeout::Args),
}

impl Args {
    pub fn run(self, engine: Engine) -> Result<Exit> {
        match self.report {
            Report::Closeout(args) => args.run(engine),
        }
    }
}
