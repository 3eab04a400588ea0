//! What agents write as they work: their definitions, state, plans, commit messages and issues.

pub mod agent;
pub mod claims;
pub mod criteria;
pub mod issue_refs;
pub mod lock;
pub mod names;
pub mod plan;
pub mod state;
