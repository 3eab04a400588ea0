//! Care of the store: verify, backup, merge and prune.
