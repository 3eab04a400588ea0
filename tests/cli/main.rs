//! Drives the real executable. Tests marked `ignore` need the programs that `.ci/install/` sets up.

mod common;
mod forge;
mod grounding;
mod instructions;
mod operation;
mod probes;
mod reports;
