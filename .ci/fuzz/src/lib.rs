//! driftbook's parsers and model alone, so that a fuzz build needs neither git, SQLite nor TLS.

#[path = "../../../src/formats/exercise.rs"]
pub mod exercise;
#[path = "../../../src/formats/mod.rs"]
pub mod formats;
#[path = "../../../src/model/mod.rs"]
pub mod model;
