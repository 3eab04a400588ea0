//! The rules of claude-md-audit.

rules! {}
