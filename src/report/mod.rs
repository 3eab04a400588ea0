//! Documents: the rows of named queries, put into templates. A report only reads the store.

pub mod closeout;
