//! `driftbook db`

use std::io::Write;

use super::{Exit, terminal};
use crate::engine::Engine;
use crate::model::Result;

/// Care for the store
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the store's path, whether or not it exists yet
    #[command(after_help = "Example:\n  sqlite3 \"$(driftbook db path)\"")]
    Path,
}

impl Args {
    pub fn run(self, engine: Engine) -> Result<Exit> {
        match self.command {
            Command::Path => terminal::print(|out| Ok(writeln!(out, "{}", engine.store_path().display())?))?,
        }
        Ok(Exit::Success)
    }
}
