//! What is kept of one judgement for the next: in memory for any snapshot, and in a cache file for the work tree.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::changes::Mark;
use super::document::{Catalogue, Document, Purpose};
use super::facts::Manifests;
use super::judge::{Judgement, Scope};
use super::judged::Judged;
use super::kinds::Size;
use super::reason::Reason;
use crate::config::Settings;
use crate::formats::remote_url::RemoteUrl;
use crate::git::search::{Lexicon, Term};
use crate::git::{Stamp, WordsMark};
use crate::model::{Branch, Kind, Probe, Rule};
use crate::snapshot::{Glimpses, Snapshot};

const CACHE: &str = "verdicts";
/// Fewer documents than this are judged again as soon as the file is read.
const WORTH_SAVING: usize = 8;

/// All that a verdict depends on besides the project's files and history.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    scope: Scope,
    is_work_tree: bool,
    pub rules_off: Vec<Rule>,
    patterns: [Vec<String>; 5],
    session_file: Option<String>,
    /// The tasks and packages that a page is searched for.
    lexicon: Option<Term>,
}

/// The state of things that verdicts were reached in.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    pub terms: Terms,
    pub mark: Mark,
    pub glimpses: Glimpses,
    pub words: Option<WordsMark>,
    pub remote: Option<(RemoteUrl, Branch)>,
    /// How much of history was missing.
    pub gaps: (Option<Reason>, Option<Reason>, usize),
    pub size: Size,
}

pub struct Last {
    pub state: State,
    /// The cache file has none.
    pub catalogue: Option<Catalogue>,
    pub judgement: Arc<Judgement>,
}

/// What the cache file holds.
#[derive(Serialize, Deserialize)]
struct Saved {
    state: State,
    documents: Vec<Arc<Judged>>,
    manifest_blind_spot: Option<(Reason, String)>,
}

impl Terms {
    pub fn of(snapshot: &Snapshot, settings: &Settings, scope: Scope, lexicon: Option<&Lexicon>) -> Self {
        let project = &settings.project;
        let globs =
            [&project.include, settings.exclusions(Kind::Probe), &project.documents.living, &project.documents.records];
        let [include, exclude, living, records] = globs.map(|globs| globs.patterns().to_vec());
        let is_off =
            |rule: &Rule| !settings.is_on(*rule) || (scope == Scope::Core && rule.probe == Some(Probe::DocAudit));
        Self {
            scope,
            is_work_tree: snapshot.is_work_tree(),
            rules_off: Rule::of(Probe::ClaudeMdAudit).chain(Rule::of(Probe::DocAudit)).filter(is_off).collect(),
            patterns: [include, exclude, living, records, settings.state_dirs.clone()],
            session_file: settings.session_file.map(str::to_owned),
            lexicon: lexicon.map(Lexicon::digest),
        }
    }

    /// Whether any rule that is on could ask about the words of the source, which are costly the first time.
    pub fn needs_words<'d>(&self, mut documents: impl Iterator<Item = &'d Document>) -> bool {
        let is_on = |rule| !self.rules_off.contains(&rule);
        let for_any = is_on(Rule::DEAD_NAME) || is_on(Rule::DEAD_SETTING);
        documents.any(|document| for_any || (document.is_core && document.is(Purpose::Rule) && is_on(Rule::STALE_RULE)))
    }
}

/// The project's own address, and its default branch.
pub fn remote_of(snapshot: &Snapshot) -> Option<(RemoteUrl, Branch)> {
    snapshot.repo().and_then(|repo| repo.remote().zip(repo.default_branch().or_else(|| repo.head_branch())))
}

/// Verdicts are good only for the build that reached them, whatever its version says, and for one checkout.
fn cache_key(snapshot: &Snapshot) -> Option<(Stamp, &[u8])> {
    let build = std::env::current_exe().and_then(|program| program.metadata()).ok()?;
    Some((Stamp::of(&build), snapshot.root().as_os_str().as_encoded_bytes()))
}

fn is_cached(snapshot: &Snapshot, scope: Scope) -> bool {
    // The switchboard changes the rules within one build.
    snapshot.is_work_tree() && scope == Scope::All && !cfg!(test)
}

impl Last {
    /// What this process last kept, whatever its terms.
    pub fn take(snapshot: &Snapshot) -> Option<Self> {
        snapshot.memo().table(|last: &mut Option<Self>| last.take()).flatten()
    }

    pub fn keep(self, snapshot: &Snapshot) {
        snapshot.memo().table(|last: &mut Option<Self>| *last = Some(self));
    }

    /// What an earlier process saved.
    pub fn load(snapshot: &Snapshot, scope: Scope) -> Option<Self> {
        let repo = snapshot.repo().filter(|_| is_cached(snapshot, scope))?;
        let key = cache_key(snapshot)?;
        // On a thread that is not rayon's, since git's status may be waiting for those.
        let (saved, manifests) = std::thread::scope(|threads| {
            let reader = threads.spawn(|| repo.load_keyed_cache(CACHE, &key));
            let manifests = snapshot.files().map(|listing| Arc::new(Manifests::read(snapshot, listing)));
            (reader.join(), manifests)
        });
        let (Saved { state, mut documents, manifest_blind_spot }, manifests) = (saved.ok()??, manifests.ok()?);
        if state.remote != remote_of(snapshot) {
            return None;
        }
        documents.iter_mut().filter_map(Arc::get_mut).for_each(|judged| judged.sum_up(snapshot));
        Some(Self {
            state,
            catalogue: None,
            judgement: Arc::new(Judgement { documents, manifests, manifest_blind_spot }),
        })
    }

    /// Nothing is saved that a fetch could change, nor any text that git does not hold already.
    pub fn save(&self, snapshot: &Snapshot) -> Option<()> {
        let (Self { state, judgement, .. }, status) = (self, snapshot.status().ok()?);
        let repo = snapshot.repo().filter(|_| is_cached(snapshot, state.terms.scope))?;
        let (documents, others): (Vec<_>, Vec<_>) = judgement.documents.iter().cloned().partition(|judged| {
            !status.touches(judged.path()) && snapshot.files().is_ok_and(|listing| listing.has_file(judged.path()))
        });
        let is_whole = !judgement.documents.iter().any(|judged| judged.lacks_objects)
            && state.gaps.1 != Some(Reason::MissingObjects)
            && state.gaps.2 == 0;
        if is_whole && documents.iter().filter(|judged| judged.text().is_some()).count() >= WORTH_SAVING {
            let (mut state, manifest_blind_spot) = (state.clone(), judgement.manifest_blind_spot.clone());
            // git's status says nothing of a private file.
            let private = others.iter().map(|judged| judged.path()).filter(|path| !status.touches(path));
            state.mark.uncommitted.extend(private.map(|path| path.to_string()));
            repo.save_keyed_cache(CACHE, &cache_key(snapshot)?, &Saved { state, documents, manifest_blind_spot });
        }
        Some(())
    }
}
