//! The grounding pass.
