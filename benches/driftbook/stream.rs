//! A generated history, which `git fast-import` makes into a repository.

use std::path::Path;

use crate::measure::{Result, command, git};

#[derive(Default)]
pub struct Stream(String);

impl Stream {
    /// Starts a commit on `main`, at a Unix time.
    pub fn commit(&mut self, time: usize) {
        self.commit_by("Bench", time);
    }

    pub fn commit_by(&mut self, author: &str, time: usize) {
        self.0 += &format!("commit refs/heads/main\ncommitter {author} <a@example.test> {time} +0000\ndata 5\nEdit\n");
    }

    pub fn put(&mut self, path: &str, text: &str) {
        self.0 += &format!("M 644 inline {path}\ndata {}\n{text}\n", text.len());
    }

    pub fn delete(&mut self, path: &str) {
        self.0 += &format!("D {path}\n");
    }

    /// Ends the commit, and tags it as version `1.MINOR.0`.
    pub fn release(&mut self, minor: usize) {
        self.0 += &format!("\nreset refs/tags/v1.{minor}.0\nfrom refs/heads/main\n\n");
    }

    /// Makes the repository, with nothing checked out.
    pub fn import(self, folder: &Path) -> Result {
        std::fs::create_dir_all(folder)?;
        git(folder, &["init", "-q", "-b", "main"])?;
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, self.0)?;
        let status = command(folder, "git", &["fast-import", "--quiet"]).stdin(file.reopen()?).status()?;
        if status.success() { Ok(()) } else { Err("git fast-import failed".into()) }
    }

    pub fn check_out(self, folder: &Path) -> Result {
        self.import(folder)?;
        git(folder, &["reset", "-q", "--hard"]).map(drop)
    }
}

/// Until the index is a second younger than the files, git cannot trust their times and reads every one.
pub fn settle(folder: &Path) -> Result {
    std::thread::sleep(std::time::Duration::from_millis(1100));
    git(folder, &["status", "--short"]).map(drop)
}
