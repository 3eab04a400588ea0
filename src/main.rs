mod checks;
mod config;
mod formats;
mod git;
mod model;
mod remote;
mod snapshot;
fn main() {}
