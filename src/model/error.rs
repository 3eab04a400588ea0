//! An error is a cause that names its place, and a hint that names the next step.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub message: String,
    pub hint: Option<String>,
    pub kind: ErrorKind,
}

/// What code may branch on. The message is only for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// git lacks an object, or holds a damaged copy. The same work may succeed after a fetch.
    MissingObject,
    /// Standard output's reader went away, which is no failure of ours.
    BrokenPipe,
    Other,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), hint: None, kind: ErrorKind::Other }
    }

    /// An error at a line of a file.
    pub fn at(path: &str, line: u32, cause: impl Display) -> Self {
        Self::new(format!("{path}:{line}: {cause}"))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn is_missing_object(&self) -> bool {
        self.kind == ErrorKind::MissingObject
    }

    /// For `or_else`, where a file that cannot be read counts as absent. One that git lacks never does.
    pub fn unless_missing_object<T: Default>(self) -> Result<T> {
        if self.is_missing_object() { Err(self) } else { Ok(T::default()) }
    }

    pub fn is_broken_pipe(&self) -> bool {
        self.kind == ErrorKind::BrokenPipe
    }

    /// Cause and hint as one line, for a stored `reason`.
    pub fn reason(&self) -> String {
        match &self.hint {
            Some(hint) => format!("{}. {hint}", self.message.trim_end_matches('.')),
            None => self.message.clone(),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// A bare `?` on I/O is for writing results. Errors on files go through [`OrFail`], which names the file.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        const PIPE_NOT_CONNECTED: i32 = 233;
        let is_closed = error.kind() == std::io::ErrorKind::BrokenPipe
            || (cfg!(windows) && error.raw_os_error() == Some(PIPE_NOT_CONNECTED));
        let kind = if is_closed { ErrorKind::BrokenPipe } else { ErrorKind::Other };
        Self::new(format!("cannot write the output: {error}")).of_kind(kind)
    }
}

/// Says what was being done when another crate's error happened.
pub trait OrFail<T> {
    fn or_fail<S: Display>(self, doing: impl FnOnce() -> S) -> Result<T>;
}

impl<T, E: Display> OrFail<T> for Result<T, E> {
    fn or_fail<S: Display>(self, doing: impl FnOnce() -> S) -> Result<T> {
        self.map_err(|cause| Error::new(format!("{}: {cause}", doing())))
    }
}

/// The known name that a mistyped one most resembles, if any is close.
pub fn nearest<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, name.as_ref()), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
