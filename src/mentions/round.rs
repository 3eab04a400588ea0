//! One round of judging. The cost follows change: what the last snapshot's verdicts rest on says which to make again.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::changes::{Changes, Mark};
use super::document::{Catalogue, Document, Purpose};
use super::facts::{Entry, Fact, Manifests, Scene, is_manifest, read_words};
use super::judge::{Judgement, Scope};
use super::judged::Judged;
use super::kinds;
use super::last::{Last, State, Terms, remote_of};
use super::pages::Reader;
use crate::config::Settings;
use crate::git::Status;
use crate::git::search::Lexicon;
use crate::snapshot::{Listing, Memo, Progress, Snapshot};

/// With fewer documents than this to judge, threads cost more than they save.
const WORTH_SHARING: usize = 3;

pub struct Round<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings<'a>,
    pub listing: &'a Listing,
    pub lexicon: Option<&'a Lexicon>,
    pub scope: Scope,
    pub progress: Progress<'a>,
}

impl Round<'_> {
    pub fn judge(
        self,
        terms: Terms,
        mark: Option<Mark>,
        before: Option<(Changes, Last)>,
    ) -> (Arc<Judgement>, Option<Last>) {
        let Self { snapshot, settings, listing, lexicon, scope, progress } = self;
        let (history, (mut changes, mut last)) = (snapshot.history().ok().flatten(), before.unzip());
        let catalogue = last.as_mut().and_then(|last| last.catalogue.take());
        // The cache file has no catalogue, and leaves out the documents that were not committed.
        let is_followed = catalogue.is_some();
        let mut catalogue = catalogue.unwrap_or_else(|| Catalogue::new(snapshot, listing, settings));
        let before = last.as_ref().zip(changes.as_ref());
        let known = |document: &Document| {
            let (last, changes) = before?;
            let entry = &last.judgement.document(&document.path)?.entry;
            (*entry.document == *document && !changes.paths.contains(&*document.path)).then(|| entry.clone())
        };
        let reader = Reader { snapshot, settings, lexicon, known: &known };
        let unmoved = before
            .filter(|_| is_followed)
            .and_then(|(last, changes)| unmoved_entries(&reader, &mut catalogue, last, changes, listing));
        let may_have_moved = unmoved.is_none();
        let read_words = |needs_words: bool| {
            history.filter(|_| needs_words).map(|history| read_words(snapshot, listing, history, progress))
        };
        let (entries, words) = match unmoved {
            Some(entries) => {
                let words = read_words(terms.needs_words(entries.iter().map(|entry| &*entry.document)));
                (entries, words)
            }
            None => {
                let mut documents = catalogue.documents(snapshot, listing, settings);
                documents.retain(|_, document| scope == Scope::All || document.is_core);
                let read = reader.follow_imports(&mut documents, &catalogue);
                let needs_words = terms.needs_words(documents.values().map(|document| &**document));
                let read_pages = || reader.read_all(documents.into_values().collect(), &read);
                match before {
                    Some(_) => (read_pages(), read_words(needs_words)),
                    None => rayon::join(read_pages, || read_words(needs_words)),
                }
            }
        };
        let manifests = manifests(snapshot, listing, before);
        let remote = last.as_ref().map_or_else(|| remote_of(snapshot), |last| last.state.remote.clone());
        let no_status = Status::default();
        let scene = Scene {
            snapshot,
            rules_off: &terms.rules_off,
            listing,
            status: snapshot.status().unwrap_or(&no_status),
            history,
            lexicon,
            manifests: &manifests,
            words: words.as_ref(),
            remote: remote.as_ref(),
            entries: &entries,
            memo: Memo::default(),
            unlisted: Default::default(),
        };

        let now = words.as_ref().and_then(|words| words.as_ref().ok());
        let gaps = (scene.blind_spot(), scene.manifest_blind_spot(), now.map_or(0, |words| words.lacking().count()));
        let size = kinds::Size::of(entries.len());
        if let Some((Last { state, judgement, .. }, Changes { facts, .. })) = last.as_ref().zip(changes.as_mut()) {
            let shifted = now.zip(state.words.as_ref()).into_iter().flat_map(|(now, then)| now.changed_since(then));
            facts.extend(shifted.map(Fact::word));
            if may_have_moved {
                facts.extend(
                    recast(judgement, &entries).into_iter().flat_map(|path| [Fact::ANY_DOCUMENT, Fact::content(path)]),
                );
            }
            facts.extend((size != state.size).then_some(Fact::SIZE));
            facts.extend((gaps != state.gaps).then_some(Fact::COMPLETENESS));
        }
        let documents = judge_documents(&scene, last.as_ref().zip(changes.as_ref()));
        let manifest_blind_spot = gaps.1.map(|reason| (reason, scene.cause_of(reason)));
        history.into_iter().for_each(|history| history.save_answers());
        drop(scene);
        let (judgement, words) =
            (Arc::new(Judgement { documents, manifests, manifest_blind_spot }), now.map(|words| words.mark()));
        let state = |mark| State { terms, mark, glimpses: snapshot.glimpses(), words, remote, gaps, size };
        (judgement.clone(), mark.map(|mark| Last { state: state(mark), catalogue: Some(catalogue), judgement }))
    }
}

type Before<'a> = Option<(&'a Last, &'a Changes)>;

/// The same documents as before, with the edited ones read again. `None` if any came or went, or an import may have.
fn unmoved_entries(
    reader: &Reader,
    catalogue: &mut Catalogue,
    last: &Last,
    changes: &Changes,
    listing: &Listing,
) -> Option<Vec<Entry>> {
    if catalogue.follow(&changes.names, reader.snapshot, listing, reader.settings) {
        return None;
    }
    let documents = &last.judgement.documents;
    let places: Vec<_> = changes.paths.iter().filter_map(|path| last.judgement.place(path)).collect();
    let edited: Vec<_> = places.iter().map(|&at| documents[at].entry.document.clone()).collect();
    if edited.iter().any(|document| document.is(Purpose::Memory)) {
        return None;
    }
    let mut entries: Vec<_> = documents.iter().map(|judged| judged.entry.clone()).collect();
    places.into_iter().zip(reader.read_all(edited, &[])).for_each(|(at, entry)| entries[at] = entry);
    Some(entries)
}

/// The documents that came, went or took another role. A file that is no document can cause that, such as a `plugin.json`.
fn recast<'a>(then: &'a Judgement, now: &'a [Entry]) -> Vec<&'a str> {
    let then: FxHashMap<_, _> =
        then.documents.iter().map(|judged| (&**judged.path(), &judged.entry.document)).collect();
    let now: FxHashMap<_, _> = now.iter().map(|entry| (&*entry.document.path, &entry.document)).collect();
    then.keys().chain(now.keys()).copied().filter(|path| then.get(path) != now.get(path)).collect()
}

fn manifests(snapshot: &Snapshot, listing: &Listing, before: Before) -> Arc<Manifests> {
    let Some((last, changes)) = before else { return Arc::new(Manifests::read(snapshot, listing)) };
    let mut manifests = last.judgement.manifests.clone();
    for path in changes.paths.iter().filter(|path| is_manifest(path)) {
        Arc::make_mut(&mut manifests).follow(path, snapshot, listing);
    }
    manifests
}

fn judge_documents(scene: &Scene, before: Before) -> Vec<Arc<Judged>> {
    let mut earlier = before.map_or(&[][..], |(last, _)| &last.judgement.documents).iter().peekable();
    // For each document: its earlier verdicts if its text is the same, and the mentions to judge again.
    let plan = scene.entries.iter().map(|entry| {
        let path = &entry.document.path;
        while earlier.next_if(|judged| !Arc::ptr_eq(judged.path(), path) && judged.path() < path).is_some() {}
        let kept = earlier.next_if(|judged| judged.path() == path).filter(|judged| judged.entry.is_same(entry));
        let stale = kept.zip(before).map(|(judged, (_, changes))| judged.resting_on(&changes.facts));
        (entry, kept.cloned(), stale.unwrap_or_default())
    });
    let mut plan: Vec<_> = plan.collect();
    let mut work: Vec<_> = plan.iter_mut().filter(|(_, kept, stale)| kept.is_none() || !stale.is_empty()).collect();
    let carry_out = |(entry, kept, stale): &mut &mut (&Entry, Option<Arc<Judged>>, Vec<u32>)| {
        let judged = kept.as_ref().map_or_else(|| Some(Judged::new(entry, scene)), |kept| kept.revised(stale, scene));
        judged.into_iter().for_each(|judged| *kept = Some(Arc::new(judged)));
    };
    if work.len() < WORTH_SHARING {
        work.iter_mut().for_each(carry_out)
    } else {
        work.par_iter_mut().for_each(carry_out)
    }
    plan.into_iter().filter_map(|(_, judged, _)| judged).collect()
}
