//! Parsing one document. In a replay, another thread parses the edited ones a few commits ahead.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Purpose};
use super::extract::{self, Page, Reading};
use super::facts::{Manifests, Term};
use super::kinds;
use crate::formats::{layout, paths};
use crate::git::search::Lexicon;
use crate::model::{Error, ObjectId, Result};
use crate::snapshot::Snapshot;

/// No more pages than this wait for their commit. A commit that edits many has them parsed in parallel anyway.
const MAX_WAITING: usize = 64;

/// All that a page depends on besides its text and the lexicon.
#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    pub document: Arc<Document>,
    pub has_session_config: bool,
}

#[derive(Default)]
struct Ahead {
    /// How each document was last parsed, which is nearly always how its next version is.
    sources: FxHashMap<Arc<str>, Source>,
    waiting: FxHashMap<ObjectId, (Source, Arc<Page>)>,
}

/// Parses the documents that a snapshot's commit edited, for [`Source::page`] to find.
pub fn prepare(snapshot: &Snapshot) {
    let Ok(Some(history)) = snapshot.history() else { return };
    let edited: FxHashSet<_> = history.arriving_files().collect();
    let known = |ahead: &mut Ahead| {
        let room = MAX_WAITING.saturating_sub(ahead.waiting.len());
        edited.iter().filter_map(|path| ahead.sources.get(*path).cloned()).take(room).collect::<Vec<_>>()
    };
    for source in snapshot.memo().table(known).unwrap_or_default() {
        let page = source.parse(snapshot, Some(&history.lexicon(&Manifests::VOCABULARY)));
        if let Some((blob, page)) = snapshot.object_id(&source.document.path).zip(page.ok()) {
            snapshot.memo().table(|ahead: &mut Ahead| ahead.waiting.insert(blob, (source, page)));
        }
    }
}

impl Source {
    pub fn page(&self, snapshot: &Snapshot, lexicon: Option<&Lexicon>) -> Result<Arc<Page>> {
        let take = |blob| {
            snapshot.memo().table(|ahead: &mut Ahead| {
                ahead.sources.insert(self.document.path.clone(), self.clone());
                let found = ahead.waiting.remove(&blob);
                // The pages of documents that have since become records would wait for ever.
                if found.is_none() && ahead.waiting.len() >= MAX_WAITING {
                    ahead.waiting.clear();
                }
                found.filter(|(source, _)| source == self)
            })?
        };
        snapshot
            .object_id(&self.document.path)
            .and_then(take)
            .map_or_else(|| self.parse(snapshot, lexicon), |(_, page)| Ok(page))
    }

    fn parse(&self, snapshot: &Snapshot, lexicon: Option<&Lexicon>) -> Result<Arc<Page>> {
        let (document, path) = (&self.document, &*self.document.path);
        let text =
            snapshot.text(path)?.ok_or_else(|| Error::new(format!("cannot read {path}: it is not checked out")))?;
        let reading = Reading {
            finders: &kinds::finders(),
            is_known: &|term: Term| lexicon.is_some_and(|lexicon| lexicon.may_have(term)),
            is_core: document.is_core,
            is_core_rule: document.is_core && document.is(Purpose::Rule),
            is_instruction: document.purpose.is_some(),
            is_quick_start: document.is(Purpose::Memory) || layout::is_readme(path),
            has_scope: document.is(Purpose::Rule) || paths::ends_in(path, "SKILL.md"),
            has_session_config: self.has_session_config,
            indents_prose: path.ends_with(".mdx")
                || document.site.as_ref().is_some_and(|site| site.config.contains("mkdocs")),
        };
        let read = if document.is(Purpose::Settings) { extract::settings } else { extract::markdown };
        read(text, reading).map(Arc::new).map_err(|bad| bad.in_file(path))
    }
}
