//! GitHub Actions workflow commands, one on each line.

use std::io::Write;

use super::{Level, alerts};
use crate::cli::terminal::Out;
use crate::engine::Audit;
use crate::formats::text::printable;
use crate::model::Result;
use crate::snapshot::Project;

pub fn github(out: &mut Out, audit: &Audit, project: &Project) -> Result<()> {
    for alert in alerts(audit, project) {
        let command = match alert.finding.severity.into() {
            Level::Note => "notice".to_owned(),
            level => level.to_string(),
        };
        let place = alert.file.map(|file| format!("file={},line={},", property(&file), alert.line)).unwrap_or_default();
        let title = property(&format!("driftbook {} {}", alert.finding.rule, alert.finding.id));
        writeln!(out, "::{command} {place}title={title}::{}", data(&alert.text))?;
    }
    Ok(())
}

/// With its line breaks encoded, no text can begin a command of its own.
fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
