//! The only code that uses git2: objects, refs, work-tree status, and the history index.

mod cache;
mod diff;
mod history;
mod index;
mod landing;
pub mod patch;
mod position;
mod refs;
mod renames;
mod repo;
pub mod search;
mod status;
mod submodule;
mod tree;

pub use diff::TreeChange;
pub use history::{Change, ChangeKind, History};
pub use repo::{CommitObject, Repo, is_unreadable_object};
pub use status::Status;
pub use tree::{Entry, Mode, Tree};
