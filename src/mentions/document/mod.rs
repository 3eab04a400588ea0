//! Which files are documents, their roles, and the site, plugin or skill that each lies in.

mod agents;
mod catalogue;
mod records;
mod sites;
mod translation;

use std::sync::Arc;

pub use self::agents::{MEMORY_FILES, is_slash_command};
pub use self::catalogue::{Catalogue, Documents, why_left_out};
pub use self::sites::Site;
pub use self::translation::original;
use serde::{Deserialize, Serialize};

use super::reason::Reason;
use crate::formats::{layout, paths};

/// What an agent tool does with an instruction file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Loaded into every session in its folder: `CLAUDE.md` and its kin, and what they import.
    Memory,
    Rule,
    /// A skill, a command or an agent. These are often copied between projects.
    Routine,
    /// JSON with hooks or MCP servers.
    Settings,
}

/// A document, as far as its path and the project's layout tell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// With symlinks resolved.
    pub path: Arc<str>,
    /// It gives the role.
    pub reason: Reason,
    /// `None` unless it is an instruction file.
    pub purpose: Option<Purpose>,
    /// `claude-md-audit` reads it, and not only `doc-audit`.
    pub is_core: bool,
    /// The folder whose code it is about.
    pub home: Arc<str>,
    pub plugin: Option<Arc<str>>,
    /// The folder of the skill that it is part of.
    pub skill: Option<Arc<str>>,
    pub site: Option<Arc<Site>>,
}

impl Document {
    pub fn folder(&self) -> &str {
        paths::parent(&self.path)
    }

    pub fn is(&self, purpose: Purpose) -> bool {
        self.purpose == Some(purpose)
    }

    /// Whether the project's settings say what it is, which nothing else then overrules.
    pub fn is_chosen(&self) -> bool {
        matches!(self.reason, Reason::Included | Reason::ListedAsLiving)
    }

    /// Whether it is among examples, which may describe other projects.
    pub fn is_sample(&self) -> bool {
        !self.is_chosen() && layout::is_sample(&self.path)
    }

    /// Whether its path says that it is for those who work on the project.
    pub fn is_for_contributors(&self) -> bool {
        self.path.to_lowercase().contains("contribut")
    }

    /// The folders that its paths may start from, likeliest first.
    pub fn bases(&self) -> Vec<&str> {
        let mut bases = vec![&*self.home];
        for folder in paths::ancestors(&self.path).chain(paths::ancestors(&self.home)) {
            if !bases.contains(&folder) {
                bases.push(folder);
            }
        }
        bases
    }
}
