//! The grounding pass's report.

use super::{View, findings};
use crate::cli::terminal::Out;
use crate::engine::Checked;
use crate::model::Result;

pub fn report(out: &mut Out, view: View, checked: &Checked) -> Result<()> {
    findings::by_file(out, view, checked)
}
