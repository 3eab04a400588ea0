//! The named queries, the reports and the CI formats.

mod browser;
mod ci;
mod drift;
mod handover;
mod queries;
mod story;
mod trend;
