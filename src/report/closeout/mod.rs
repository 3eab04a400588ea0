//! The closeout of one run.
