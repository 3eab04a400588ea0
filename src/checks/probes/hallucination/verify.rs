//! Holding one claim against its commit's own diff and tree.
//!
//! Confirming needs the exact name. Contradicting needs plain wording, and no trace of the name in any spelling.

use memchr::memmem;

use crate::formats::paths;
use crate::formats::session::claims::{Action, Claim, Object};
use crate::git::patch::{Patch, Sides};
use crate::git::{CommitObject, Mode, Repo, TreeChange};
use crate::model::{Result, State};

/// A claim that can only be confirmed is not worth reading more changed files than this.
const FILES_TO_CONFIRM: usize = 8;

/// A state, and what was found or not found.
pub type Verdict = (State, String);

pub struct Verifier<'a> {
    pub repo: &'a Repo,
    pub patch: &'a Patch<'a>,
    pub commit: &'a CommitObject,
}

impl Verifier<'_> {
    pub fn verify(&self, claim: &Claim) -> Result<Verdict> {
        if let Some(evidence) = self.confirmation(claim)? {
            return Ok((State::Confirmed, evidence));
        }
        let contradiction = match (claim.action, &claim.object) {
            _ if !claim.is_plain => None,
            (Action::Add, Object::File(name)) => self.lacks_file(name)?,
            (Action::Add, Object::Literal(name)) => self.lacks_identifier(name)?,
            (Action::Remove, Object::File(name)) => self.keeps_file(name)?,
            (Action::Remove, Object::Literal(text)) => self.keeps_literal(text)?,
            _ => None,
        };
        Ok(match contradiction {
            Some(evidence) if !self.patch.left_out_a_file() && !self.concerns_a_submodule()? => {
                (State::Contradicted, evidence)
            }
            _ => (State::Unverified, "the diff neither shows it nor rules it out".into()),
        })
    }

    fn confirmation(&self, claim: &Claim) -> Result<Option<String>> {
        let (Object::File(text) | Object::Literal(text) | Object::Version(text)) = &claim.object;
        let by_path = self.patch.changes().iter().filter(|change| is_named(&change.path, text)).find_map(|change| {
            let verb = match (claim.action, change.old, change.new) {
                (Action::Add, None, _) => "adds",
                (Action::Remove, _, None) => "deletes",
                (Action::Change, ..) => "changes",
                _ => return None,
            };
            Some(format!("the diff {verb} {}", change.path))
        });
        // "Add a.rs to the docs" is borne out by a mention, and a plain "add a.rs" only by the file.
        let needs_the_file =
            matches!(claim.object, Object::File(_)) && (claim.is_plain || claim.action == Action::Change);
        if by_path.is_some() || needs_the_file {
            return Ok(by_path);
        }
        let text = text.trim_end_matches("()");
        let budget = std::cell::Cell::new(if claim.is_plain { usize::MAX } else { FILES_TO_CONFIRM });
        let is_worth_reading =
            |change: &TreeChange| !is_lock_file(&change.path) && budget.replace(budget.get().saturating_sub(1)) > 0;
        let as_claimed = |sides: &Sides| match (claim.action, &claim.object) {
            (Action::Remove, _) => sides.growth(text) < 0,
            (Action::Add, _) | (_, Object::Version(_)) => sides.growth(text) > 0,
            (Action::Change, _) => sides.growth(text) != 0,
        };
        let verb = if claim.action == Action::Remove { "takes it out of" } else { "has it in" };
        Ok(self.patch.find(is_worth_reading, as_claimed)?.map(|path| format!("the diff {verb} {path}")))
    }

    fn lacks_file(&self, name: &str) -> Result<Option<String>> {
        // A short stem such as `api` is in any diff by chance, but `chart.js` may be the package `chart`.
        let trace = if stem(name).len() < 8 && !name.ends_with(".js") { paths::file_name(name) } else { stem(name) };
        let found = self.patch.changes().iter().any(|change| change.old.is_none() && resembles(&change.path, name))
            || self.touches_text(trace)?
            || self.find_path(name)?.is_some();
        Ok((!found).then(|| format!("neither the diff nor the tree has {name}; {}", self.summary())))
    }

    fn lacks_identifier(&self, name: &str) -> Result<Option<String>> {
        let last = name.trim_end_matches("()").rsplit(['.', ':']).next().unwrap_or(name);
        let folded = fold(last.as_bytes());
        let has_misspelling = |sides: &Sides| {
            let mut words = sides
                .touched_lines()
                .flat_map(|line| line.split(|byte| !byte.is_ascii_alphanumeric() && !b"_-".contains(byte)));
            words.any(|word| is_misspelling(&folded, &fold(word)))
        };
        let found =
            self.patch.find(|_| true, |sides| holds(&fold(&sides.new), &folded) || has_misspelling(sides))?.is_some()
                || self.files()?.iter().any(|file| holds(&fold(file.path.as_bytes()), &folded))
                || self.repo.find_in_tree(self.commit.tree, |bytes| holds(&fold(bytes), &folded))?.is_some();
        Ok((!found).then(|| format!("neither the diff nor the tree has `{name}`; {}", self.summary())))
    }

    fn keeps_file(&self, name: &str) -> Result<Option<String>> {
        let shrank =
            self.patch.find(|change| resembles(&change.path, name), |sides| sides.new.len() < sides.old.len())?;
        let deleted = self.patch.changes().iter().any(|change| change.new.is_none() && resembles(&change.path, name));
        if shrank.is_some() || deleted || self.touches_text(paths::file_name(name))? {
            return Ok(None);
        }
        Ok(self.find_path(name)?.map(|path| format!("{path} is still in the tree; {}", self.summary())))
    }

    fn keeps_literal(&self, text: &str) -> Result<Option<String>> {
        let text = text.trim_end_matches("()");
        let last = text.rsplit(['.', ':']).find(|part| !part.is_empty()).unwrap_or(text);
        let folded = fold(last.as_bytes());
        let in_a_path = self
            .patch
            .changes()
            .iter()
            .any(|change| change.new.is_none() && holds(&fold(change.path.as_bytes()), &folded));
        if in_a_path || self.touches_text(last)? {
            return Ok(None);
        }
        let place = self.repo.find_in_tree(self.commit.tree, |bytes| holds(bytes, text.as_bytes()))?;
        Ok(place.map(|path| format!("`{text}` is still in {path}, and the diff touches no line that has it")))
    }

    /// Whether a line that the commit added or removed has the text, in any spelling.
    fn touches_text(&self, text: &str) -> Result<bool> {
        let folded = fold(text.as_bytes());
        Ok(self.patch.find(|_| true, |sides| sides.touched_lines().any(|line| holds(&fold(line), &folded)))?.is_some())
    }

    /// Whether the commit moves a submodule or names one, so that its claims may be about that repository.
    fn concerns_a_submodule(&self) -> Result<bool> {
        let is_submodule = |change: &TreeChange| change.new.is_some_and(|entry| entry.mode == Mode::Submodule);
        let message = self.commit.message.to_lowercase();
        let is_named =
            |file: &TreeChange| is_submodule(file) && message.contains(&paths::file_name(&file.path).to_lowercase());
        Ok(self.patch.changes().iter().any(is_submodule) || self.files()?.iter().any(is_named))
    }

    fn files(&self) -> Result<Vec<TreeChange>> {
        self.repo.diff(None, Some(self.commit.tree))
    }

    fn find_path(&self, name: &str) -> Result<Option<String>> {
        Ok(self.files()?.into_iter().map(|file| file.path).find(|path| is_named(path, name)))
    }

    fn summary(&self) -> String {
        match self.patch.changes() {
            [] => "the diff is empty".into(),
            [only] => format!("it changes only {}", only.path),
            [first, rest @ ..] => {
                format!("it changes {} and {}", first.path, crate::model::count(rest.len(), "other file"))
            }
        }
    }
}

/// Whether `name` is the path or its last parts, in any letter case.
fn is_named(path: &str, name: &str) -> bool {
    let parts = path.len().checked_sub(name.len()).and_then(|at| path.split_at_checked(at));
    parts.is_some_and(|(folder, end)| end.eq_ignore_ascii_case(name) && (folder.is_empty() || folder.ends_with('/')))
}

/// These are large, and only repeat what a manifest says.
fn is_lock_file(path: &str) -> bool {
    [".lock", "-lock.json", "-lock.yaml", "go.sum"].iter().any(|end| path.ends_with(end))
}

/// A file's name without its last extension.
fn stem(path: &str) -> &str {
    let name = paths::file_name(path).trim_start_matches('.');
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a message could have meant `path` by `name`: another folder, extension, prefix or spelling.
fn resembles(path: &str, name: &str) -> bool {
    let (ours, theirs) = (fold(stem(name).as_bytes()), fold(stem(path).as_bytes()));
    is_misspelling(&ours, &theirs) || (ours.len() > 3 && holds(&fold(path.as_bytes()), &ours))
}

/// Lower case without separators, so that `--dry-run`, `dry_run` and `DryRun` are one name.
fn fold(text: &[u8]) -> Vec<u8> {
    text.iter().filter(|byte| !b"_- ".contains(byte)).map(u8::to_ascii_lowercase).collect()
}

fn holds(text: &[u8], part: &[u8]) -> bool {
    memmem::find(text, part).is_some()
}

/// A slip of the pen in a message is not a false claim.
fn is_misspelling(a: &[u8], b: &[u8]) -> bool {
    let allowed = (a.len() / 5).min(3);
    a.len().abs_diff(b.len()) <= allowed && strsim::generic_damerau_levenshtein(a, b) <= allowed
}
