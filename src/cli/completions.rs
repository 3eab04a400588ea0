//! `driftbook completions`

use super::Exit;
use crate::model::{Error, Result};

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<Exit> {
        Err(Error::new("`completions` is not built yet"))
    }
}
