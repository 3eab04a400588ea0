//! `driftbook completions`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Cli, Exit, terminal};
use crate::model::Result;

/// Print a shell's completion script, or the man page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  driftbook completions bash > ~/.local/share/bash-completion/completions/driftbook
  driftbook completions zsh > ~/.zfunc/_driftbook
  driftbook completions fish > ~/.config/fish/completions/driftbook.fish
  driftbook completions man > ~/.local/share/man/man1/driftbook.1")]
pub struct Args {
    /// The shell, or `man`
    #[arg(value_enum, value_name = "SHELL")]
    target: Target,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    Bash,
    Elvish,
    Fish,
    Powershell,
    Zsh,
    Man,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        // Into memory first, since clap_complete panics when a write fails.
        let mut text = Vec::new();
        let mut complete = |shell| clap_complete::generate(shell, &mut Cli::command(), "driftbook", &mut text);
        match self.target {
            Target::Bash => complete(Shell::Bash),
            Target::Elvish => complete(Shell::Elvish),
            Target::Fish => complete(Shell::Fish),
            Target::Powershell => complete(Shell::PowerShell),
            Target::Zsh => complete(Shell::Zsh),
            Target::Man => manual(&mut text)?,
        }
        terminal::print(|out| Ok(out.write_all(&text)?))?;
        Ok(Exit::Success)
    }
}

/// One page for everything: the common options once, then each command with its own.
fn manual(out: &mut Vec<u8>) -> io::Result<()> {
    let root = Cli::command().disable_help_subcommand(true);
    let page = Man::new(root.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    let mut roff = Roff::new();
    roff.control("SH", ["USAGE"]);
    verbatim(&mut roff, &root.get_after_help().map(ToString::to_string).unwrap_or_default());
    roff.control("SH", ["COMMANDS"]);
    commands(&mut roff, &root, "driftbook");
    roff.to_writer(out)
}

fn commands(roff: &mut Roff, parent: &clap::Command, prefix: &str) {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = format!("{prefix} {}", command.get_name());
        let own = command.clone().bin_name(&name).disable_help_flag(true).disable_help_subcommand(true);
        roff.control("SS", [name.as_str()]);
        verbatim(roff, &own.term_width(72).render_help().to_string());
        commands(roff, command, &name);
    }
}

fn verbatim(roff: &mut Roff, text: &str) {
    roff.control("nf", []);
    for line in text.lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []);
}
