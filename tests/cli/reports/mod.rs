//! Reports and named queries.
