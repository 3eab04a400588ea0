//! Where a path in an instruction file may lead. Writers count from the root, the file, its package or its skill.

use std::sync::Arc;

use super::Audit;
use super::files::File;
use crate::formats::instructions::{Document, Form, PathMention, path_shape};
use crate::formats::paths;
use crate::git::{History, Mode};
use crate::snapshot::Lookup;

/// A mention that leads to no file of the project.
pub struct Unresolved {
    /// Its place in [`Document::paths`].
    pub index: usize,
    /// Each way to read it, likeliest first. Never empty.
    pub readings: Vec<Reading>,
}

pub struct Reading {
    pub base: String,
    pub target: String,
}

#[derive(PartialEq, Eq, Hash)]
struct Of(Arc<str>, Arc<str>);

/// Compares by identity, which the memo of parses makes the same as comparing the text.
pub struct Version(pub Arc<Document>);

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Audit<'_> {
    pub(super) fn unresolved(&self, file: &File) -> Arc<Vec<Unresolved>> {
        // With nothing uncommitted and all of history at hand, only a name that some commit deleted can be dead.
        let is_clean = self.cx.snapshot.status().is_ok_and(|status| status.files.is_empty());
        let history = self.history.filter(|_| is_clean && self.blind_spot().is_none());
        let version = (Version(file.document.clone()), history.map(History::index_id));
        self.listing.memo().latest(Of(file.path.clone(), file.home.clone()), version, || {
            let bases = bases(file);
            let mentions =
                file.document.paths.iter().enumerate().filter(|(_, mention)| is_worth_resolving(mention, history));
            let unresolved = mentions.filter_map(|(index, mention)| {
                let mut kept = Vec::new();
                for reading in readings(file, &bases, mention) {
                    if self.leads_somewhere(&reading.target, mention) {
                        return None;
                    }
                    kept.push(reading);
                }
                (!kept.is_empty()).then_some(Unresolved { index, readings: kept })
            });
            Arc::new(unresolved.collect())
        })
    }

    /// Whether the project has a file, or a folder with files, at a path.
    pub(super) fn has(&self, path: &str) -> bool {
        self.listing.all().binary_search_by(|known| (**known).cmp(path)).is_ok() || !self.listing.under(path).is_empty()
    }

    fn leads_somewhere(&self, target: &str, mention: &PathMention) -> bool {
        // `src/log` may be an import's name for `src/log.ts`, and `docs/setup` a site's name for `docs/setup.md`.
        let is_module = || {
            let (all, stem) = (self.listing.all(), format!("{target}."));
            !mention.text.ends_with('/')
                && path_shape::extension(target).is_none()
                && all.get(all.partition_point(|path| **path < *stem)).is_some_and(|next| next.starts_with(&stem))
        };
        target.is_empty()
            || self.has(target)
            || is_module()
            || (path_shape::is_glob(target) && self.matches_a_file(target))
    }

    /// Whether something may be there that no listing shows: behind a symlink, in a submodule, or ignored by git.
    pub(super) fn is_out_of_sight(&self, target: &str) -> bool {
        let snapshot = self.cx.snapshot;
        let fixed = if path_shape::is_glob(target) { super::patterns::fixed_part(target) } else { target };
        // The listing has neither a submodule nor a folder that holds nothing else.
        let is_submodule = || {
            snapshot.committed(fixed).is_some_and(|entry| entry.mode == Mode::Submodule)
                || (snapshot.is_as_committed(fixed) && !self.has(fixed) && !fixed.is_empty())
        };
        let is_hidden = match snapshot.lookup(fixed) {
            Lookup::Missing => false,
            // A folder that git left behind, with only ignored files in it, is in no commit and does not count.
            Lookup::Folder => {
                snapshot.real_path(fixed).is_none_or(|real| real != fixed)
                    || is_submodule()
                    || snapshot.is_nested_work_tree(fixed)
            }
            _ => true,
        };
        is_hidden || snapshot.is_ignored(target, path_shape::extension(target).is_none())
    }
}

fn is_worth_resolving(mention: &PathMention, history: Option<&History>) -> bool {
    let text = mention.bare();
    if path_shape::is_glob(text) {
        // `*.ts` or `**/*.sh` describes a kind of file, not a place.
        let folder = super::patterns::fixed_part(text);
        return !folder.is_empty() && history.is_none_or(|history| history.may_have_lost(paths::file_name(folder)));
    }
    mention.is_link() || history.is_none_or(|history| history.may_have_lost(paths::file_name(text)))
}

/// The folders that a file's paths may start from, likeliest first.
fn bases(file: &File) -> Vec<&str> {
    let mut bases = vec![&*file.home];
    for folder in paths::ancestors(&file.path).chain(paths::ancestors(&file.home)) {
        if !bases.contains(&folder) {
            bases.push(folder);
        }
    }
    bases
}

fn readings<'a>(file: &'a File, bases: &'a [&str], mention: &'a PathMention) -> impl Iterator<Item = Reading> + 'a {
    let is_relative = matches!(mention.form, Form::Link | Form::Import) && !mention.text.starts_with('/');
    let own = is_relative.then(|| paths::parent(&file.path));
    let leaves = own.is_some_and(|own| paths::join(own, &mention.text).is_none());
    let entered = mention.after_cd.iter().flat_map(|folder| bases.iter().filter_map(|base| paths::join(base, folder)));
    let direct = entered
        .chain(own.into_iter().chain(bases.iter().copied()).map(str::to_owned))
        .map(|base| (base, mention.path()));
    // A diagram's first line is often the project's own name.
    let unrooted = mention.text.split_once('/').filter(|(_, rest)| mention.form == Form::Diagram && !rest.is_empty());
    let unrooted =
        unrooted.into_iter().flat_map(|(_, rest)| bases.iter().map(move |base| ((*base).to_owned(), rest.into())));
    direct
        .chain(unrooted)
        .filter(move |_| !leaves)
        .filter_map(|(base, text)| Some(Reading { target: paths::join(&base, &text)?, base }))
}

/// `target` as seen from the folder `base`.
pub fn relative(base: &str, target: &str) -> String {
    let outwards = std::iter::once(base).chain(paths::ancestors(base)).enumerate();
    let mut found = outwards.filter_map(|(steps, folder)| Some("../".repeat(steps) + paths::below(folder, target)?));
    found.next().unwrap_or_default()
}
