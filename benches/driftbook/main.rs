//! `cargo bench [-- AREA…]`: generates its data, and prints each target beside the ratio that this run measured.

mod agents;
mod documents;
mod fleet;
mod forge;
mod grounding;
mod history;
mod measure;
mod pages;
mod probes;
mod reports;
mod scaling;
mod staleness;
mod stream;

use std::path::Path;

/// An area gets an empty folder of its own.
type Area = fn(&Path) -> measure::Result;

const AREAS: &[(&str, Area)] = &[
    ("staleness", staleness::run),
    ("grounding", grounding::run),
    ("probes", probes::run),
    ("documents", documents::run),
    ("agents", agents::run),
    ("history", history::run),
    ("reports", reports::run),
    ("pages", pages::run),
    ("forge", forge::run),
    ("fleet", fleet::real),
    ("fleet-scaling", fleet::generated),
    ("export", fleet::export),
    ("scaling", scaling::run),
];

fn main() -> measure::Result {
    if let Some(library) = std::env::var_os(staleness::BARE_LOOP) {
        return staleness::bare_loop(library.as_ref());
    }
    let asked: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in AREAS.iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|area| area == name)) {
        println!("\n== {name}");
        run(&tempfile::tempdir()?.path().canonicalize()?)?;
    }
    Ok(())
}
