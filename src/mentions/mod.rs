//! Mentions: what the project's documents state about it, and whether each statement still holds.
//!
//! [`judge`] takes a snapshot through `document → extract → kinds`, and gives every mention a verdict and a reason.
//! The probes `claude-md-audit` and `doc-audit`, and the commands that explain or mend a document, all read the result.

mod changes;
mod document;
mod extract;
mod facts;
mod findings;
mod judge;
mod judged;
mod kinds;
mod last;
mod pages;
mod parsing;
mod reason;
mod round;
mod ruling;
#[cfg(test)]
pub mod switchboard;

pub use self::document::{MEMORY_FILES, why_left_out};
pub use self::facts::Manifests;
pub use self::judge::{Judgement, Scope, judge};
pub use self::judged::{Judged, Statement};
pub use self::parsing::prepare;
#[cfg(test)]
pub use self::reason::Decides;
pub use self::reason::Reason;
pub use self::ruling::DOUBTFUL;
