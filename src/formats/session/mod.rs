//! What agent sessions leave behind: agent definitions, state, plans, commit messages and issues.
