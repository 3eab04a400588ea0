//! Documents and their mentions, as a run records them.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{FindingId, named};

named! {
    /// What a document is for, which decides whether it is checked.
    #[derive(Default)]
    pub enum Role {
        /// An agent tool loads it.
        Instruction,
        /// It describes the project as it is.
        #[default]
        Living,
        /// It describes the past or a plan.
        Record,
        /// It is vendored, a fixture, a template or a fetched skill.
        Foreign,
    }
}

named! {
    pub enum MentionKind { Path, Link, Anchor, SelfUrl, Command, Package, Symbol, Setting, Version }
}

named! {
    pub enum Verdict {
        Holds,
        Broken,
        /// It seems broken, but a fact speaks against that.
        Doubtful,
        /// It claims nothing about this project.
        Skipped,
        /// The facts are not here.
        Undecided,
    }
}

/// How many mentions got each verdict. Skipped ones state nothing, so they are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub holds: u32,
    pub broken: u32,
    pub doubtful: u32,
    pub undecided: u32,
}

/// A row of the `documents` view. Commits that leave a document's verdicts alone share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DocumentRow {
    pub path: Arc<str>,
    pub role: Role,
    pub reason: Cow<'static, str>,
    #[serde(flatten)]
    pub tally: Tally,
}

/// A row of the `mentions` view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MentionRow {
    pub path: Arc<str>,
    pub line: u32,
    pub kind: MentionKind,
    pub text: String,
    pub verdict: Verdict,
    pub reason: Cow<'static, str>,
    pub target: Option<String>,
    pub finding: Option<FindingId>,
}
