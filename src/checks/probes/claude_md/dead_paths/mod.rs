//! invalid-path-reference: paths that lead nowhere, where there is evidence that a file of this project was meant.
//!
//! Most words that look like paths and do not exist never were paths. So a mention is dead only if it is a link or an
//! import, which promises a file, or if history had a file there. The vaguer the mention, the more history must show:
//! that the instructions already said it while the file was still there.

mod findings;
mod meaning;

use super::confidence::Support;
use super::files::{self, File, Life};
use super::resolve::{Reading, Unresolved};
use super::{Audit, Report, patterns};
use crate::formats::instructions::{Form, PathMention, Stance, listed, path_shape};
use crate::formats::paths;
use crate::git::Change;
use crate::model::{Finding, Result, Rule, Undecided};

const RULE: Rule = Rule::INVALID_PATH_REFERENCE;

/// Names that any project may have, so that a mention is as likely to be about projects in general.
const COMMON_NAMES: &str = "readme.md contributing.md changelog.md claude.md agents.md gemini.md skill.md todo.md plan.md package.json \
                            package-lock.json yarn.lock pnpm-lock.yaml tsconfig.json cargo.toml go.mod pyproject.toml setup.py \
                            requirements.txt makefile dockerfile docker-compose.yml .env .gitignore .mcp.json index.ts index.js \
                            index.html main.py main.go main.rs lib.rs mod.rs __init__.py conftest.py config.json config.yaml \
                            settings.json src lib app bin test tests docs doc scripts examples config utils components public \
                            assets packages apps internal pkg cmd api types templates tools";

/// What history knows of a mention.
struct Past<'a> {
    /// Where the writer counted from; `None` if the mention gives only the end of the path.
    base: Option<&'a str>,
    target: &'a str,
    /// `None` while the removal is uncommitted.
    removal: Option<Change>,
}

#[derive(PartialEq, Eq, Hash)]
struct Emptied(String);

pub fn check(audit: &Audit, report: &mut Report) -> Result<()> {
    for file in audit.files {
        let mut dead_folder = None::<String>;
        for unresolved in audit.unresolved(file).iter() {
            let mention = &file.document.paths[unresolved.index];
            let is_drawn = mention.form == Form::Diagram;
            // One finding says it for a folder and all that is drawn under it.
            if is_drawn && dead_folder.as_ref().is_some_and(|folder| mention.text.starts_with(folder)) {
                continue;
            }
            let suspect = Suspect { audit, file, mention, unresolved };
            match (suspect.dead(), audit.blind_spot()) {
                (Some(finding), _) => {
                    dead_folder = is_drawn.then(|| paths::child(mention.text.trim_end_matches('/'), ""));
                    report.add(finding);
                }
                (None, Some(reason)) if suspect.could_be_dead() => {
                    report.leave(RULE, reason, Undecided::Subject(mention.text.clone()));
                    if suspect.is_precise() && suspect.stance() == Stance::Asserted {
                        report.add(suspect.undecided(reason));
                    }
                }
                _ => {}
            }
        }
    }
    Ok(())
}

struct Suspect<'a> {
    audit: &'a Audit<'a>,
    file: &'a File,
    mention: &'a PathMention,
    unresolved: &'a Unresolved,
}

impl<'a> Suspect<'a> {
    fn dead(&self) -> Option<Finding> {
        if self.names_a_living_file() {
            return None;
        }
        let Some(past) = self.past() else { return self.broken_promise() };
        if !self.could_be_dead() || self.held_only_ignored_files(&past) || self.comes_and_goes(&past) {
            return None;
        }
        let specific = if self.mention.is_link() { Support::Full } else { self.specificity(&past)? };
        let was_true = past.removal.is_none_or(|removal| self.was_written_before(removal));
        // A path that only passed through a branch was committed by mistake, unless the mention came with it.
        let passing = self.audit.history?.passing_addition(past.target).filter(|_| !self.mention.is_link());
        if passing.is_some_and(|addition| !was_true || self.was_written_before(addition)) {
            return None;
        }
        let finding = (was_true || specific == Support::Full).then(|| self.removed(&past, specific))?;
        // Whoever wrote the old name beside the new one, after the rename, was telling of the rename.
        let line = self.file.document.line_of(&self.mention.place);
        let is_fresh = !was_true || past.removal.is_some_and(|removal| self.was_edited_in(removal));
        let tells_of_it = (!was_true && finding.text("renamed_to").is_some_and(|new| line.contains(new)))
            || (is_fresh && self.file.document.points_on(&self.mention.place));
        (!tells_of_it).then(|| finding.with("written_before_removal", was_true))
    }

    /// A bare name such as `service.py` is true of any file that has it.
    fn names_a_living_file(&self) -> bool {
        let is_bare = !self.mention.text.contains('/') && matches!(self.mention.form, Form::Code | Form::Prose);
        is_bare && !self.living_bases().is_empty()
    }

    fn stance(&self) -> Stance {
        self.file.document.stance(&self.mention.place)
    }

    fn bare(&self) -> &'a str {
        self.mention.bare()
    }

    fn is_precise(&self) -> bool {
        self.bare().contains('/')
            && path_shape::has_file_extension(self.bare())
            && !path_shape::is_placeholder(self.bare())
    }

    /// Whether the text claims that something is there, and the project could show it if it were.
    fn could_be_dead(&self) -> bool {
        let claims =
            self.stance() <= Stance::Illustrative || (self.mention.is_link() && self.stance() == Stance::Forbidden);
        let is_abroad = self.mention.after_cd.as_ref().is_some_and(|folder| folder.starts_with(['/', '~']));
        let is_hidden = |reading: &Reading| self.audit.is_out_of_sight(&reading.target);
        claims
            && !self.file.document.outputs.contains(self.bare())
            && !is_abroad
            && !path_shape::is_private(self.bare())
            && !self.unresolved.readings.iter().any(is_hidden)
    }

    fn past(&self) -> Option<Past<'a>> {
        let audit = self.audit;
        let at = |base, target: &'a str| {
            audit.lost(target).then(|| Past { base, target, removal: audit.last_removal(&[target]) })
        };
        let by_glob = |reading: &'a Reading| {
            let (glob, folder) = (self.bare(), patterns::fixed_part(self.bare()));
            // `src/**/*.test.ts` describes a kind of file rather than a place, while any package has such files.
            let is_general =
                || listed(COMMON_NAMES, folder) && glob.contains("**") && audit.matches_a_file(&format!("**/{glob}"));
            let is_anchored = path_shape::is_glob(glob) && !is_general();
            let gone =
                Some(is_anchored.then(|| audit.past_matches(&reading.target))?).filter(|gone| !gone.is_empty())?;
            Some(Past { base: Some(&reading.base), target: &reading.target, removal: audit.last_removal(&gone) })
        };
        let mut readings = self.unresolved.readings.iter();
        readings.find_map(|reading| at(Some(&*reading.base), &reading.target).or_else(|| by_glob(reading))).or_else(
            || {
                let namesakes: Vec<_> = self.namesakes().take_while(|_| !self.mention.is_link()).collect();
                let ours = namesakes
                    .iter()
                    .filter(|path| !files::is_foreign(path) && files::life_of(paths::parent(path)) != Life::Example);
                let all_gone = !namesakes.iter().any(|path| audit.has(path));
                ours.take_while(|_| all_gone)
                    .filter_map(|path| at(None, path))
                    .max_by_key(|past| past.removal.map(|change| change.number))
            },
        )
    }

    /// Every path, past or present, that ends in the mention.
    fn namesakes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (bare, history) = (self.bare(), self.audit.history);
        history.into_iter().flat_map(move |history| history.ending_in(bare))
    }

    /// The folders from which the mention would lead to something today.
    fn living_bases(&self) -> Vec<&'a str> {
        let (audit, bare) = (self.audit, self.bare());
        let status = audit.cx.snapshot.status().ok().filter(|status| !status.is_clean());
        let uncommitted = status
            .into_iter()
            .flat_map(|_| audit.listing.all())
            .map(|path| &**path)
            .filter(|path| paths::ends_in(path, bare));
        let living = self.namesakes().filter(|path| audit.has(path)).chain(uncommitted);
        living.map(|path| path[..path.len() - bare.len()].trim_end_matches('/')).collect()
    }

    /// A folder of output that was once committed by mistake is not missing from the project.
    fn held_only_ignored_files(&self, past: &Past) -> bool {
        let (audit, snapshot) = (self.audit, self.audit.cx.snapshot);
        let is_ignored = |path: &str| snapshot.is_ignored(path, false);
        let held: Vec<_> = match audit.history {
            _ if path_shape::is_glob(past.target) => audit.past_matches(past.target),
            Some(history) => history.files_under(past.target).map(Into::into).collect(),
            None => Vec::new(),
        };
        let mut content = held
            .iter()
            .filter(|path| !listed(".gitkeep .keep .gitignore README.md", paths::file_name(path)))
            .peekable();
        !held.is_empty()
            && (is_ignored(&paths::child(past.target, "any"))
                || (content.peek().is_some() && content.all(|path| is_ignored(path))))
    }

    /// git keeps no empty folder, so one for drafts is gone whenever there is no draft.
    fn comes_and_goes(&self, past: &Past) -> bool {
        let count = || self.audit.history.map_or(0, |history| history.times_emptied(past.target));
        let version = past.removal.map(|change| change.commit);
        !self.mention.is_link()
            && self.audit.cx.snapshot.memo().latest(Emptied(past.target.into()), version, count) >= 3
    }

    fn was_edited_in(&self, change: Change) -> bool {
        self.audit
            .history
            .is_some_and(|history| history.changes(&self.file.path).any(|edit| edit.commit == change.commit))
    }

    fn was_written_before(&self, change: Change) -> bool {
        let text = if self.mention.form == Form::Diagram { paths::file_name(self.bare()) } else { self.bare() };
        let text = if self.mention.text.ends_with('/') { format!("{text}/") } else { text.to_owned() };
        self.audit.said_before(self.file, &text, change.number)
    }
}
