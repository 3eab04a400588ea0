//! driftbook checks the written knowledge in a repository for drift. `docs/architecture.md` has the map.

mod agent;
mod checks;
mod cli;
mod config;
mod edit;
mod engine;
mod formats;
mod git;
mod mentions;
mod model;
mod policy;
mod remote;
mod report;
mod snapshot;
mod store;

#[cfg(test)]
#[path = "../tests/fuzz/parsers.rs"]
mod fuzzed_parsers;
#[cfg(test)]
#[path = "../tests/mentions/fixtures.rs"]
mod mention_fixtures;

use std::process::ExitCode;

use cli::Exit;

/// A short run spends a quarter of its time in glibc's allocator and the page faults that it causes.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let exit = match cli::run() {
        Ok(exit) => exit,
        Err(error) if error.is_broken_pipe() => Exit::Success,
        Err(error) => {
            cli::complain(&error);
            Exit::CouldNotRun
        }
    };
    ExitCode::from(exit as u8)
}
