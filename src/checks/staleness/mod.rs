//! The staleness check.
