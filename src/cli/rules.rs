//! `driftbook rules`

use std::io::Write;

use super::Exit;
use super::options::with_hint;
use super::terminal::{self, BOLD, Out, style_of, write_json};
use crate::model::{Activation, Replay, Result, Rule};

/// List the rules, or explain one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  driftbook rules
  driftbook rules invalid-path-reference")]
pub struct Args {
    /// The rule to explain
    #[arg(value_parser = with_hint::<Rule>)]
    rule: Option<Rule>,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Md,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let rules: Vec<_> = Rule::all().filter(|rule| self.rule.is_none_or(|asked| asked == *rule)).collect();
        terminal::print(|out| match (self.format, self.rule) {
            (Format::Text, Some(rule)) => explain(out, rule),
            (Format::Text, None) => list(out, &rules),
            (Format::Md, _) => reference(out, &rules),
            (Format::Json, _) => {
                write_json(out, &rules.iter().map(|rule| &**rule).collect::<Vec<_>>()).and_then(|()| Ok(writeln!(out)?))
            }
        })?;
        Ok(Exit::Success)
    }
}

fn family(rule: Rule) -> &'static str {
    rule.probe.map_or("every check", Into::into)
}

fn facts(rule: Rule) -> String {
    let on = match rule.activation {
        Activation::Always => "On by default",
        Activation::House => "A house rule",
        Activation::OptIn => "Off unless enabled",
    };
    let replay = match rule.replay {
        Replay::Yes => "Checked in a replay",
        Replay::Partly => "Partly checked in a replay",
        Replay::No => "Not checked in a replay",
    };
    format!("Severity: {}. {on}. {replay}.", rule.severity)
}

fn list(out: &mut Out, rules: &[Rule]) -> Result<()> {
    writeln!(out, "  {:28} {:8} {:6} {:6} WHAT IT FINDS", "RULE", "SEVERITY", "ON", "REPLAY")?;
    for group in rules.chunk_by(|a, b| a.probe == b.probe) {
        writeln!(out, "{}", out.paint.with(BOLD, family(group[0])))?;
        for rule in group {
            let severity = out.paint.with(style_of(rule.severity), format!("{:8}", rule.severity));
            writeln!(out, "  {rule:28} {severity} {:6} {:6} {}", rule.activation, rule.replay, rule.summary)?;
        }
    }
    Ok(writeln!(out, "\n`driftbook rules RULE` explains one.")?)
}

fn explain(out: &mut Out, rule: Rule) -> Result<()> {
    let title = out.paint.with(BOLD, format!("{rule} ({}): {}", family(rule), rule.summary));
    Ok(writeln!(out, "{title}\n{}\n\n{}\n\nFix: {}", facts(rule), rule.detail, rule.fix)?)
}

fn reference(out: &mut Out, rules: &[Rule]) -> Result<()> {
    for group in rules.chunk_by(|a, b| a.probe == b.probe) {
        writeln!(out, "## {}\n", family(group[0]))?;
        for &rule in group {
            writeln!(
                out,
                "### `{rule}`\n\n{}. {}\n\n{}\n\nFix: {}\n",
                rule.summary,
                facts(rule),
                rule.detail,
                rule.fix
            )?;
        }
    }
    Ok(())
}
