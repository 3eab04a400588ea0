//! `driftbook report closeout`

use crate::cli::Exit;
use crate::engine::Engine;
use crate::model::{Error, Result};

/// The closeout of one run
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _engine: Engine) -> Result<Exit> {
        Err(Error::new("`report closeout` is not built yet"))
    }
}
