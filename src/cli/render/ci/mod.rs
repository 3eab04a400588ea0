//! The formats that CI systems read.

use crate::cli::terminal::Out;
use crate::engine::Audit;
use crate::model::{Error, Result};
use crate::snapshot::Project;

pub fn sarif(_out: &mut Out, _audit: &Audit, _project: &Project) -> Result<()> {
    Err(Error::new("SARIF is not built yet"))
}

pub fn github(_out: &mut Out, _audit: &Audit, _project: &Project) -> Result<()> {
    Err(Error::new("annotations are not built yet"))
}
