//! `driftbook report closeout`

use std::io::Write;
use std::path::PathBuf;

use crate::cli::{Exit, terminal};
use crate::edit;
use crate::engine::Engine;
use crate::model::{Result, RunId};
use crate::report::closeout;

/// The closeout of one run. For a grounding pass, the very file that it wrote
#[derive(clap::Args)]
#[command(after_help = "Examples:
  driftbook report closeout
  driftbook report closeout 12 -o closeout.md")]
pub struct Args {
    /// A run's id, from `driftbook log` [default: the last recorded]
    run: Option<i64>,
    /// Write to this file rather than to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A closeout is always Markdown
    #[arg(long = "format", value_name = "FORMAT", value_parser = ["md"], default_value = "md")]
    _format: String,
}

impl Args {
    pub fn run(self, engine: Engine) -> Result<Exit> {
        let body = engine.read_history(|reader| closeout::recall(reader, self.run.map(RunId)))?;
        match &self.output {
            Some(file) => edit::replace(file, body.as_bytes())?,
            None => terminal::print(|out| Ok(out.write_all(body.as_bytes())?))?,
        }
        Ok(Exit::Success)
    }
}
