//! `driftbook report trend`

use super::BranchArgs;
use super::output::OutputArgs;
use crate::cli::Exit;
use crate::cli::options::one_of;
use crate::engine::Engine;
use crate::model::{Result, Time};
use crate::report::trend::{Trend, Unit};

/// Show whether drift is getting better, period by period
#[derive(clap::Args)]
#[command(after_help = "Examples:
  driftbook report trend
  driftbook report trend --by week --since 2026-01-01 -o trend.csv")]
pub struct Args {
    /// The length of a period [default: by the length of the history]
    #[arg(long, value_name = "UNIT", value_parser = one_of([Unit::Day, Unit::Week, Unit::Month]))]
    by: Option<Unit>,
    /// Begin with the period that holds this day
    #[arg(long, value_name = "DATE")]
    since: Option<Time>,
    #[command(flatten)]
    branch: BranchArgs,
    /// The format [default: text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Md,
    Csv,
    Json,
}

impl Args {
    pub fn run(self, engine: Engine) -> Result<Exit> {
        let format = self.output.format(self.format)?;
        let trend = self.branch.read(&engine, |scope| Trend::read(scope, self.by, self.since.map(Time::day)))?;
        match format {
            Format::Text => self.output.write(trend.text()?),
            Format::Md => self.output.write(trend.markdown()?),
            Format::Csv => self.output.write(trend.csv()),
            Format::Json => self.output.write_json(&trend),
        }?;
        Ok(Exit::Success)
    }
}
