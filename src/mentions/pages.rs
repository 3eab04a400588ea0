//! Reading the documents of a snapshot. A document is parsed once for each version.

use std::sync::Arc;

use rayon::prelude::*;

use super::document::{Catalogue, Document, Documents, Purpose};
use super::extract::{Form, Page};
use super::facts::Entry;
use super::parsing::Source;
use crate::config::Settings;
use crate::formats::{layout, paths};
use crate::git::search::Lexicon;
use crate::model::{Result, Role};
use crate::snapshot::Snapshot;

/// With fewer documents than this to read, threads cost more than they save.
const WORTH_SHARING: usize = 3;

pub struct Reader<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings<'a>,
    pub lexicon: Option<&'a Lexicon>,
    /// The page that was read before, if the document and its text are still the same.
    pub known: &'a (dyn Fn(&Document) -> Option<Entry> + Sync),
}

impl Reader<'_> {
    /// Adds the pages that memory files import, which instruct as those files do.
    pub fn follow_imports(&self, documents: &mut Documents, catalogue: &Catalogue) -> Vec<Entry> {
        let mut queue: Vec<_> = documents.values().filter(|document| document.is(Purpose::Memory)).cloned().collect();
        let mut read = Vec::new();
        while !queue.is_empty() {
            for entry in self.read_all(std::mem::take(&mut queue), &[]) {
                let mentions = entry.page.iter().flatten().flat_map(|page| &page.mentions);
                for import in mentions.filter(|mention| mention.form == Form::Import && layout::is_prose(&mention.text))
                {
                    let path = paths::join(entry.document.folder(), &import.text)
                        .and_then(|path| self.snapshot.real_path(&path));
                    let Some(page) = path.and_then(|path| catalogue.imported(&path, &entry.document, self.settings))
                    else {
                        continue;
                    };
                    if documents
                        .get(&page.path)
                        .is_none_or(|known| known.purpose.is_none() || (page.is_core && !known.is_core))
                    {
                        let page = Arc::new(page);
                        documents.insert(page.path.clone(), page.clone());
                        queue.push(page);
                    }
                }
                read.push(entry);
            }
        }
        read
    }

    /// `read` holds the entries that have been read already.
    pub fn read_all(&self, documents: Vec<Arc<Document>>, read: &[Entry]) -> Vec<Entry> {
        let known = |document: Arc<Document>| {
            let is_checked = matches!(document.reason.role(), Role::Instruction | Role::Living);
            let earlier = || {
                read.iter()
                    .take_while(|_| document.is(Purpose::Memory))
                    .find(|entry| entry.document == document)
                    .cloned()
            };
            let entry = (self.known)(&document).or_else(earlier);
            (entry.is_none() && is_checked, entry.unwrap_or(Entry { document, page: None }))
        };
        let mut entries: Vec<_> = documents.into_iter().map(known).collect();
        let mut unread: Vec<_> =
            entries.iter_mut().filter(|(is_unread, _)| *is_unread).map(|(_, entry)| entry).collect();
        let read = |entry: &mut &mut Entry| entry.page = Some(self.page(&entry.document));
        if unread.len() < WORTH_SHARING {
            unread.iter_mut().for_each(read)
        } else {
            unread.par_iter_mut().for_each(read)
        }
        entries.into_iter().map(|(_, entry)| entry).collect()
    }

    fn page(&self, document: &Arc<Document>) -> Result<Arc<Page>> {
        let session_file = || self.snapshot.real_path(self.settings.session_file?);
        let has_session_config = document.is(Purpose::Memory) && session_file().as_deref() == Some(&document.path);
        Source { document: document.clone(), has_session_config }.page(self.snapshot, self.lexicon)
    }
}
