//! The rules of the grounding pass.

rules! {}
