//! Care of the store, hooks and faults.
