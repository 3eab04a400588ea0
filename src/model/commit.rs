//! Git's ids, and what is kept about a commit.

use std::fmt;
use std::str::FromStr;

use super::{Error, Time, serde_as_text};

macro_rules! git_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub [u8; 20]);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                let mut digits = [0; 40];
                hex::encode_to_slice(self.0, &mut digits).map_err(|_| fmt::Error)?;
                f.pad(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                hex::FromHex::from_hex(text).map(Self).map_err(|_| Error::new(format!("`{text}` is not a full git id")))
            }
        }

        serde_as_text!($name);
    };
}

git_id!(CommitId);
git_id!(
    /// The id of a blob or a tree.
    ObjectId
);

impl CommitId {
    /// The ten digits that messages show.
    pub fn short(self) -> String {
        format!("{self:.10}")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Commit {
    pub sha: CommitId,
    pub author: String,
    pub committed_at: Time,
    pub subject: String,
}

/// Where a commit stands along first parents. It never decreases from parent to child, whatever the dates claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The latest committer time of the commit and its first parents.
    pub corrected_at: Time,
    /// 1 for a root commit; 0 where there is no commit.
    pub depth: u32,
}
