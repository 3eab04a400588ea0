//! claude-md-audit.
