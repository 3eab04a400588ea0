//! The only code that opens SQLite. `migrations/V1__history.sql` explains the tables.

mod baselines;
pub mod care;
mod episodes;
mod named;
mod open;
mod order;
mod projects;
mod query;
mod read;
mod record;
mod rows;
mod schema;
mod sets;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

pub use episodes::OpenEpisode;
pub use named::Named;
pub use order::LEFT_COMMITS;
pub use projects::{Checkout, ProjectId};
pub use query::{Parameters, RowSink};
pub use read::StoredRun;
pub use record::{Stamp, Writer};
pub use rusqlite::types::ValueRef as Cell;
pub use schema::VIEWS;

use crate::model::{Error, Result};

pub struct Store {
    connection: Connection,
    path: PathBuf,
}

/// Reads through a store's connection, or from inside a write.
#[derive(Clone, Copy)]
pub struct Reader<'c> {
    connection: &'c Connection,
}

impl Store {
    pub fn reader(&self) -> Reader<'_> {
        Reader { connection: &self.connection }
    }

    /// One transaction: all of it is recorded, with its episodes, or none. It waits for other writers.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        let write = || {
            let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut writer = Writer::new(&transaction);
            let result = work(&mut writer)?;
            writer.settle()?;
            transaction.commit()?;
            Ok(result)
        };
        write().map_err(|error| at_store(&self.path, error))
    }
}

const FAULT: &str = "the store";

/// Puts the store's path into an error that SQLite gave.
fn at_store(path: &Path, mut error: Error) -> Error {
    if let Some(rest) = error.message.strip_prefix(FAULT).filter(|rest| rest.starts_with(':')) {
        error.message = format!("{FAULT} {}{rest}", path.display());
    }
    error
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let hint = match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => {
                "Nothing was recorded, and earlier runs are safe. Free some space and run it again."
            }
            Some(ErrorCode::SystemIoFailure) => {
                "Nothing was recorded. Check the free space and the disk, then run it again."
            }
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                "Make the file and its folder writable, or name another store with `--db`."
            }
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                "Another program has held it for minutes. End that, and run it again."
            }
            _ => {
                "It was left as it is. Run `driftbook db verify`; if it is damaged, restore a backup or move it aside."
            }
        };
        Self::new(format!("{FAULT}: {error}")).hint(hint)
    }
}
