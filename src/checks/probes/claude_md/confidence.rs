//! How sure a reference finding is.

use super::files::Life;

/// For a finding that one of its own facts speaks against. It is under the default threshold, so it is deferred.
pub const DOUBTFUL: u8 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    None = 0,
    Some = 10,
    Full = 20,
}

/// 40, plus what the evidence's precision, the file's standing and history each add.
pub fn score(specific: Support, life: Life, history: Support) -> u8 {
    let living = match life {
        Life::Living => Support::Full,
        // An example may well describe another project, unless history shows that it meant this one.
        Life::Example if history == Support::Full => Support::Some,
        Life::Example | Life::Archived => return DOUBTFUL,
    };
    40 + specific as u8 + living as u8 + history as u8
}
