//! The lines that a commit added and removed.
