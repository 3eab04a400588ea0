//! Searching the content of past commits.
