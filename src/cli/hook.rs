//! `driftbook hook`

use super::Exit;
use crate::model::{Error, Result};

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

impl Args {
    pub fn run(self, _engine: crate::engine::Engine) -> Result<Exit> {
        Err(Error::new("`hook` is not built yet"))
    }
}
