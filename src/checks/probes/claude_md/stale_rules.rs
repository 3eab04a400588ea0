//! stale-rule: rules about code that is gone.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::confidence::{self, Support};
use super::files::{self, File, Role};
use super::{Audit, Report, patterns};
use crate::formats::instructions::{Stance, definitions, symbols};
use crate::formats::paths;
use crate::formats::session_config::Item;
use crate::git::History;
use crate::git::search::{Lexicon, Term, Vocabulary};
use crate::model::{Finding, ObjectId, Result, Rule, Undecided};

const RULE: Rule = Rule::STALE_RULE;
const VOCABULARY: Vocabulary = Vocabulary { name: "identifiers-1", covers: is_source, terms };
/// A name's definition is among the first files to have it.
const MAX_VERSIONS: usize = 200;

#[derive(PartialEq, Eq, Hash)]
struct Defines(ObjectId, String);

fn is_source(path: &str) -> bool {
    let is_built = |folder| matches!(folder, "dist" | ".next" | ".yarn");
    symbols::is_source(path) && !path.contains(".min.") && !files::is_vendored(path) && !path.split('/').any(is_built)
}

fn terms(_path: &str, content: &[u8]) -> Option<Vec<Term>> {
    Some(symbols::in_source(content).map(Term::of).collect())
}

fn rules<'a>(audit: &Audit<'a>) -> impl Iterator<Item = &'a File> + use<'a> {
    audit.files.iter().filter(|file| file.role == Role::Rule)
}

pub fn check_identifiers(audit: &Audit, report: &mut Report) -> Result<()> {
    let mut mentions =
        rules(audit).flat_map(|file| file.document.identifiers.iter().map(move |mention| (file, mention))).peekable();
    if mentions.peek().is_none() {
        return Ok(());
    }
    if let Some(reason) = audit.blind_spot() {
        report.leave_all(RULE, reason);
    }
    let Some(history) = audit.history else { return Ok(()) };
    let source = Source::new(audit, history)?;
    for (file, mention) in mentions {
        let (name, term) = (&mention.text, Term::of(&mention.text));
        let Some(loss) = source.lacks(term).then(|| audit.loss(&source.lexicon, term, |_| true)).flatten() else {
            continue;
        };
        let confidence = match file.document.stance(&mention.place) {
            // A library's name is as good when the project happens not to use it any more.
            Stance::Asserted if !source.introduced(name) => confidence::DOUBTFUL,
            // On the wire `agent_connect` may be what the code calls `AgentConnect`.
            Stance::Asserted if symbols::as_variant(name).is_some_and(|other| source.has(Term::of(other))) => {
                confidence::DOUBTFUL
            }
            // A name that was gone before the rule was written is more often a library's.
            Stance::Asserted if !audit.said_before(file, name, loss.number) => {
                confidence::score(Support::Some, file.life, Support::Full)
            }
            Stance::Asserted => confidence::score(Support::Full, file.life, Support::Full),
            // A sample of a naming style is as good when nothing has that name any more.
            Stance::Illustrative => confidence::DOUBTFUL,
            Stance::Forbidden | Stance::Absent => continue,
        };
        let actual = format!("last seen in {}", loss.path);
        let finding = audit.reference(
            RULE,
            file,
            &mention.place,
            name,
            format!("`{name}` is no longer in the source ({actual})"),
        );
        let finding = finding.confidence(confidence).caused_by(loss.commit);
        let fix = format!("Name what replaced `{name}`, or remove that part of the rule.");
        report.add(
            finding.with("actual", actual).with("last_seen_in", loss.path).with("removed_in", loss.commit).fix(fix),
        );
    }
    Ok(())
}

/// The project's code as it is now.
struct Source<'a> {
    audit: &'a Audit<'a>,
    history: &'a History,
    lexicon: Arc<Lexicon>,
    /// Files that history does not describe.
    uncommitted: Vec<&'a str>,
}

impl<'a> Source<'a> {
    fn new(audit: &'a Audit, history: &'a History) -> Result<Self> {
        let status = audit.cx.snapshot.status()?;
        let new = status.untracked_folders.iter().flat_map(|folder| audit.listing.under(folder)).map(|path| &**path);
        let uncommitted = status.files.iter().map(String::as_str).chain(new).filter(|path| is_source(path)).collect();
        Ok(Self { audit, history, lexicon: history.lexicon(&VOCABULARY), uncommitted })
    }

    /// Whether the source once had a term and no file has it now. Only files that ever had it need be read.
    fn lacks(&self, term: Term) -> bool {
        let turns = self.history.turns(&self.lexicon, term);
        let mut seen = FxHashSet::default();
        let mut latest = turns.iter().rev().filter(|turn| seen.insert(turn.path));
        let is_kept =
            latest.any(|turn| !turn.is_loss && self.audit.has(turn.path) && !self.uncommitted.contains(&turn.path));
        // A merge can undo a loss without an edit of its own, so the files have the last word.
        !turns.is_empty()
            && !is_kept
            && !seen.into_iter().chain(self.uncommitted.iter().copied()).any(|path| self.holds(path, term))
    }

    fn has(&self, term: Term) -> bool {
        !self.history.turns(&self.lexicon, term).is_empty() && !self.lacks(term)
    }

    /// Whether any file defined a name, as it gained it or before it lost it.
    fn introduced(&self, name: &str) -> bool {
        let turns = self.history.turns(&self.lexicon, Term::of(name));
        turns.iter().filter(|turn| !turn.is_merge).take(MAX_VERSIONS).any(|turn| {
            let version =
                self.history.changes(turn.path).rfind(|change| change.number + u32::from(turn.is_loss) <= turn.number);
            version.is_some_and(|version| {
                let defines = |bytes: &[u8]| definitions::introduces(&String::from_utf8_lossy(bytes), name);
                let read = || self.history.repo().blob(version.blob, defines).unwrap_or(false);
                self.audit.cx.snapshot.memo().get(Defines(version.blob, name.to_owned()), read)
            })
        })
    }

    fn holds(&self, path: &str, term: Term) -> bool {
        let read = |text: &str| symbols::in_source(text.as_bytes()).map(Term::of).collect::<FxHashSet<_>>();
        // A file that cannot be read may hold anything.
        self.audit.has(path)
            && self
                .audit
                .cx
                .snapshot
                .parsed(path, read)
                .map_or(true, |terms| terms.is_some_and(|terms| terms.contains(&term)))
    }
}

pub fn check_scopes(audit: &Audit, report: &mut Report) -> Result<()> {
    for file in rules(audit) {
        let scope: Vec<_> = file.document.scope.iter().filter(|item| !item.text.starts_with('!')).collect();
        let is_idle = |item: &&Item| globs(file, item).all(|glob| !audit.has(&glob) && !audit.matches_a_file(&glob));
        let idle: Vec<_> = scope.iter().copied().filter(is_idle).collect();
        let never_loads = idle.len() == scope.len();
        // Beside patterns that still match, `**/*.js` is only a precaution.
        for item in idle.into_iter().filter(|item| never_loads || !patterns::fixed_part(&item.text).is_empty()) {
            let mut gone: Vec<_> = globs(file, item).flat_map(|glob| audit.past_matches(&glob)).collect();
            gone.retain(|path| !audit.cx.snapshot.is_ignored(path, false));
            match audit.blind_spot() {
                _ if !gone.is_empty() => report.add(idle_pattern(audit, file, item, &gone, never_loads)),
                Some(reason) => report.leave(RULE, reason, Undecided::Subject(item.text.clone())),
                None => {}
            }
        }
    }
    Ok(())
}

/// A pattern counts from the rule's own folder or the root, and one without a `/` matches at any depth.
fn globs(file: &File, item: &Item) -> impl Iterator<Item = String> {
    let glob = if item.text.contains('/') { item.text.clone() } else { format!("**/{}", item.text) };
    std::iter::once(&*file.home)
        .chain((!file.home.is_empty()).then_some(""))
        .filter_map(move |base| paths::join(base, &glob))
}

fn idle_pattern(audit: &Audit, file: &File, item: &Item, gone: &[Arc<str>], never_loads: bool) -> Finding {
    let commit = audit.last_removal(gone).map(|change| change.commit);
    let (effect, confidence) = match never_loads {
        true => (", so the rule never applies", confidence::score(Support::Full, file.life, Support::Full)),
        false => ("; the rule's other patterns still do", confidence::DOUBTFUL),
    };
    Finding::new(RULE, Some(&file.path), &item.text, format!("`{}` no longer matches any file{effect}", item.text))
        .line(item.line)
        .confidence(confidence)
        .basis(audit.cx.snapshot.basis(&file.path))
        .caused_by(commit)
        .with("referenced", &item.text)
        .with("actual", "matches no file")
        .with("removed_in", commit)
        .fix("Point the pattern at where those files are now, or delete the rule.")
}
