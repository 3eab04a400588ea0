//! Where a report goes, and in which format.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::terminal::{self, write_json};
use crate::edit;
use crate::model::{Error, Result};

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write to this file, whose extension sets the format [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArgs {
    /// `--format`, else the file's extension, else the report's first. An extension that names a format which the
    /// report lacks is refused, since the file would not be what its name says.
    pub fn format<F: ValueEnum + Default>(&self, given: Option<F>) -> Result<F> {
        let extension = self.output.as_ref().and_then(|path| path.extension()?.to_str()).map(str::to_lowercase);
        let name = match extension.as_deref() {
            Some("htm" | "html") => "html",
            Some("md" | "markdown") => "md",
            Some(name @ ("json" | "csv" | "pdf" | "svg" | "png")) => name,
            _ => return Ok(given.unwrap_or_default()),
        };
        given.or_else(|| F::from_str(name, false).ok()).ok_or_else(|| {
            let known = F::value_variants().iter().filter_map(F::to_possible_value);
            let known: Vec<_> = known.map(|value| value.get_name().to_owned()).collect();
            Error::new(format!("this report cannot be written as {name}"))
                .hint(format!("Change the file's extension, or give `--format`: {}.", known.join(", ")))
        })
    }

    pub fn write(&self, document: impl AsRef<[u8]>) -> Result<()> {
        match &self.output {
            Some(path) if path.as_os_str() != "-" => edit::replace(path, document.as_ref()),
            _ => terminal::print(|out| Ok(out.write_all(document.as_ref())?)),
        }
    }

    pub fn write_json(&self, document: &impl serde::Serialize) -> Result<()> {
        let mut bytes = Vec::new();
        write_json(&mut bytes, document)?;
        bytes.push(b'\n');
        self.write(bytes)
    }
}
