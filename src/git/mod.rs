//! The only code that reads git: objects, refs, work-tree status, and the history index.

mod ancestry;
mod answers;
mod cache;
mod commit;
mod commit_log;
mod config;
mod diff;
mod history;
mod ignores;
mod index;
mod landing;
mod location;
mod lookups;
pub mod patch;
mod position;
mod reflog;
mod refs;
mod renames;
mod repo;
mod revision;
mod rewrites;
pub mod search;
mod status;
mod submodule;
mod tree;
mod words;

pub use commit::CommitObject;
use commit_log::CommitLog;
pub use diff::TreeChange;
pub use history::{Change, ChangeKind, History};
pub use ignores::IgnoreRules;
pub use renames::{MAX_HOPS, Renames, moved_folder};
pub use repo::Repo;
pub use status::{Stamp, Status};
pub use tree::{Entry, Mode, Tree};
pub use words::{Shift, WordsAt, WordsMark};

/// How a blob starts that only points to content in git LFS.
pub const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
