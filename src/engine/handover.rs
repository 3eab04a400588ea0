//! Gathering what a release handover needs.
