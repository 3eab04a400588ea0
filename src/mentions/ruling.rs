//! A ruling is the verdict on one mention: its reason, its target, and what is wrong if anything is.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::reason::Reason;
use crate::formats::text::Edit;
use crate::model::{Basis, CommitId, Evidence, MentionKind, Rule, Verdict};

/// For a finding that one of its own facts speaks against. It is under the default threshold, so it is deferred.
pub const DOUBTFUL: u8 = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub reason: Reason,
    /// The project path that the mention points at.
    pub target: Option<Arc<str>>,
    /// Where only the source could tell a constant from an environment variable, the kind that it turned out to be.
    pub kind: Option<MentionKind>,
    pub fault: Option<Arc<Fault>>,
    /// Set if the mention is undecided.
    pub gap: Option<Arc<Gap>>,
    /// git lacked an object that was asked for.
    pub lacks_objects: bool,
}

/// What is wrong with a mention. The faults of one rule and subject in one document make one finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub rule: Rule,
    pub subject: String,
    pub message: String,
    /// The next step, in words.
    pub advice: String,
    pub confidence: u8,
    pub caused_by: Option<CommitId>,
    /// Set where the fault rests on more than the document does.
    pub basis: Option<Basis>,
    pub proof: Proof,
    pub fix: Option<Fix>,
}

/// A finding's evidence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// What the text says.
    pub referenced: String,
    /// What is there instead.
    pub actual: String,
    pub target: Option<String>,
    pub loss: Option<Loss>,
    /// The text to put in place of the subject.
    pub replacement: Option<String>,
    pub written_before_removal: Option<bool>,
    pub manifest: Option<String>,
    pub last_seen_in: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    /// `None` while the change is uncommitted.
    pub removed_in: Option<CommitId>,
    pub renamed_to: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub edit: Edit,
    /// It can be applied with no one looking.
    pub is_certain: bool,
}

/// What kept a rule from deciding a mention.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub rule: Rule,
    pub subject: String,
    /// The cause, and the command that ends it.
    pub cause: String,
}

/// How much one of a finding's facts adds to its confidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    None = 0,
    Some = 10,
    Full = 20,
}

impl Proof {
    /// The fields that are set, with those of the loss among them.
    pub fn evidence(&self) -> Evidence {
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else { return Evidence::new() };
        let spread = |(key, value)| match value {
            Value::Null => Evidence::new(),
            Value::Object(loss) => loss,
            value => Evidence::from_iter([(key, value)]),
        };
        fields.into_iter().flat_map(spread).collect()
    }
}

impl From<Reason> for Ruling {
    fn from(reason: Reason) -> Self {
        Self { reason, target: None, kind: None, fault: None, gap: None, lacks_objects: false }
    }
}

impl Ruling {
    pub fn at(reason: Reason, target: &str) -> Self {
        Self { target: Some(target.into()), ..reason.into() }
    }

    /// A broken or doubtful mention. Its target is the one that the fault's proof names.
    pub fn faulty(reason: Reason, fault: Fault) -> Self {
        let target =
            [&fault.proof.target, &fault.proof.manifest, &fault.proof.last_seen_in].into_iter().flatten().next();
        Self { target: target.map(|target| target.as_str().into()), fault: Some(Arc::new(fault)), ..reason.into() }
    }

    pub fn verdict(&self) -> Verdict {
        self.reason.verdict()
    }

    /// The fix of a broken mention.
    pub fn fix(&self) -> Option<&Fix> {
        self.fault.as_ref()?.fix.as_ref().filter(|_| self.verdict() == Verdict::Broken)
    }
}
