//! Timing whole commands, and printing a figure beside its target.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub seconds: f64,
    /// In user and system mode, with child processes. Other work on the machine changes it less than `seconds`.
    pub cpu_seconds: f64,
    /// Peak resident memory.
    pub megabytes: f64,
}

/// driftbook, to be run in a folder.
pub fn driftbook(folder: &Path, args: &[&str]) -> Command {
    command(folder, &binary(), args)
}

/// The build that is measured: this checkout's, unless `DRIFTBOOK_BENCH_BINARY` names another.
pub fn binary() -> String {
    std::env::var("DRIFTBOOK_BENCH_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_driftbook").into())
}

pub fn command(folder: &Path, program: &str, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).args(args).env_remove("DRIFTBOOK_DB").stdin(Stdio::null());
    command.envs([("CI", "1"), ("DO_NOT_TRACK", "1"), ("AGNIX_TELEMETRY", "0")]);
    command
}

/// Runs git under a fixed name, and returns what it printed.
pub fn git(folder: &Path, args: &[&str]) -> Result<String> {
    let identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"];
    let output = command(folder, "git", &identity).args(args).output()?;
    if !output.status.success() {
        return Err(format!("git {args:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// A command with no store and no cache.
pub fn first_run(folder: &Path, args: &[&str]) -> Result<Cost> {
    let state = folder.join(".git/driftbook");
    if state.exists() {
        std::fs::remove_dir_all(state)?;
    }
    once(&driftbook(folder, args))
}

/// Runs a command once under GNU time, with its output thrown away. Exit code 1 means findings, and is no failure.
pub fn once(command: &Command) -> Result<Cost> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed.args(["-f", "%U %S %M", "-o"]).arg(report.path()).arg(command.get_program()).args(command.get_args());
    timed.current_dir(command.get_current_dir().unwrap_or(Path::new("."))).stdin(Stdio::null()).stdout(Stdio::null());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => timed.env(name, value),
            None => timed.env_remove(name),
        };
    }
    let began = Instant::now();
    let output = timed.output().map_err(|error| format!("the benchmark needs GNU time on PATH: {error}"))?;
    let seconds = began.elapsed().as_secs_f64();
    if !matches!(output.status.code(), Some(0 | 1)) {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let report = std::fs::read_to_string(report.path())?;
    let mut figures = report.lines().last().unwrap_or_default().split(' ');
    let mut next = || figures.next().unwrap_or_default().parse::<f64>();
    let (user, system, kilobytes) = (next()?, next()?, next()?);
    Ok(Cost { seconds, cpu_seconds: user + system, megabytes: kilobytes * 1024.0 / 1e6 })
}

/// The least time and the most memory of several tries.
pub fn best(tries: usize, mut attempt: impl FnMut() -> Result<Cost>) -> Result<Cost> {
    (1..tries).try_fold(attempt()?, |best, _| {
        let cost = attempt()?;
        Ok(Cost {
            seconds: best.seconds.min(cost.seconds),
            cpu_seconds: best.cpu_seconds.min(cost.cpu_seconds),
            megabytes: best.megabytes.max(cost.megabytes),
        })
    })
}

pub fn show(what: &str, cost: Cost) {
    println!("  {what:66} {:9.3} s {:8.2} CPU s {:6.0} MB", cost.seconds, cost.cpu_seconds, cost.megabytes);
}

pub fn at_least(what: &str, measured: f64, target: f64) {
    verdict(what, measured, "at least", target, measured >= target);
}

pub fn at_most(what: &str, measured: f64, target: f64) {
    verdict(what, measured, "at most", target, measured <= target);
}

fn verdict(what: &str, measured: f64, bound: &str, target: f64, met: bool) {
    println!("  {what:66} {measured:9.2}   target {bound} {target}: {}", if met { "met" } else { "MISSED" });
}
