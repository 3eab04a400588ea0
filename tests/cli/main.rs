//! Drives the real executable. Tests marked `ignore` need the programs that `.ci/install/` sets up.
//!
//! They need a Unix shell and file system. `.ci/windows/run` points them at the Windows executable under Wine.
#![cfg(unix)]

mod affected;
mod agents;
mod architecture;
mod checkouts;
mod common;
mod docs;
mod documents;
mod everyday;
mod explaining;
mod fixing;
mod fleet;
mod forge;
mod grounding;
mod history;
mod instructions;
mod operation;
mod output;
mod probes;
mod query;
mod repeats;
mod reports;
mod shipping;
mod staleness;
mod store;
