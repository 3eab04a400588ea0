//! Ignore rules, from the snapshot's own `.gitignore` files and from nowhere else.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Snapshot;
use crate::formats::paths;

impl Snapshot {
    /// Whether git would ignore a path, which need not exist. It may be tracked all the same.
    pub fn is_ignored(&self, path: &str, is_folder: bool) -> bool {
        let mut rules = Vec::new();
        let mut folder = "";
        // Top down, since nothing can be included again below an ignored folder.
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
            if let Ok(Some(file)) = self.parsed(&paths::child(folder, ".gitignore"), compile) {
                rules.push((folder, file));
            }
            let part = &path[..end];
            let verdicts = rules.iter().rev().filter_map(|(base, file)| {
                Some(file.matched(paths::below(base, part)?, is_folder || end < path.len()))
            });
            if verdicts.into_iter().find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore()) {
                return true;
            }
            folder = part;
        }
        false
    }
}

fn compile(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in text.lines() {
        // git passes over a pattern that it cannot read, too.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
