//! The project's manifests, and what earlier ones defined.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::formats::manifest::{Kind, Manifest, packages};
use crate::formats::{layout, text};
pub use crate::git::search::Term;
use crate::git::search::Vocabulary;
use crate::model::Result;
use crate::snapshot::{Listing, Snapshot};

/// The terms under which the history of manifests is kept.
pub mod terms {
    use super::Term;
    use crate::formats::manifest::{Runner, Toolchain, Version};

    pub fn task(runner: Runner, name: &str) -> Term {
        Term::of([&[runner as u8], name.as_bytes()].concat())
    }

    /// `key` is a package's name as [`crate::formats::manifest::packages::key`] spells it.
    pub fn package(key: &str) -> Term {
        Term::of(key)
    }

    pub fn minimum(toolchain: Toolchain, version: &Version) -> Term {
        Term::of(format!("\0{toolchain} {version}"))
    }

    /// The name of one of the project's own packages, alone or at a version.
    pub fn own(name: &str, version: Option<&Version>) -> Term {
        Term::of(format!("\0\0{} {}", name.to_lowercase(), version.map(Version::to_string).unwrap_or_default()))
    }
}

#[derive(Clone)]
pub struct Present {
    pub path: Arc<str>,
    pub kind: Kind,
    /// `None` if it cannot be parsed.
    parsed: Result<Option<Arc<Option<Parsed>>>>,
}

struct Parsed {
    manifest: Manifest,
    /// Its tasks, and the packages that are at hand while it stands.
    terms: FxHashSet<Term>,
}

/// In the order of their paths.
#[derive(Clone)]
pub struct Manifests(pub Vec<Present>);

pub fn is_manifest(path: &str) -> bool {
    Kind::of(path).is_some() && !layout::is_foreign(path)
}

fn history_terms(path: &str, content: &[u8]) -> Option<Vec<Term>> {
    let manifest = Kind::of(path)?.parse(&text::from_bytes(content).ok()?)?;
    let mut found: Vec<_> = manifest.tasks.iter().map(|(runner, name)| terms::task(*runner, name)).collect();
    found.extend(
        manifest.dependencies.iter().flat_map(|package| packages::names(package)).map(|key| terms::package(&key)),
    );
    // A document may state a version with any number of parts.
    for length in 1..=3 {
        found.extend(
            manifest
                .minimum
                .iter()
                .map(|(toolchain, version)| terms::minimum(*toolchain, &version.to_precision(length))),
        );
        let own = manifest.name.as_ref().zip(manifest.version.as_ref());
        found.extend(own.into_iter().flat_map(|(name, version)| {
            [terms::own(name, None), terms::own(name, Some(&version.to_precision(length)))]
        }));
    }
    Some(found)
}

impl Present {
    fn read(path: &Arc<str>, snapshot: &Snapshot) -> Option<Self> {
        let kind = Kind::of(path)?;
        let parsed = snapshot.parsed(path, move |text| {
            let manifest = kind.parse(text)?;
            let at_hand =
                manifest.dependencies.iter().chain(&manifest.at_hand).chain(&manifest.name).chain(&manifest.programs);
            let packages = at_hand.flat_map(|name| packages::relatives(name)).map(|key| terms::package(&key));
            let terms =
                manifest.tasks.iter().map(|(runner, name)| terms::task(*runner, name)).chain(packages).collect();
            Some(Parsed { manifest, terms })
        });
        (!matches!(parsed, Ok(None))).then(|| Self { path: path.clone(), kind, parsed })
    }

    fn parsed(&self) -> Option<&Parsed> {
        self.parsed.as_ref().ok()?.as_deref()?.as_ref()
    }

    /// `None` if it cannot be read or parsed.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.parsed().map(|parsed| &parsed.manifest)
    }

    pub fn has(&self, term: Term) -> bool {
        self.parsed().is_some_and(|parsed| parsed.terms.contains(&term))
    }

    /// Whether it cannot be read because git lacks it.
    pub fn is_missing_object(&self) -> bool {
        self.parsed.as_ref().is_err_and(|error| error.is_missing_object())
    }
}

impl Manifests {
    pub const VOCABULARY: Vocabulary = Vocabulary { name: "manifests-4", covers: is_manifest, terms: history_terms };

    pub fn read(snapshot: &Snapshot, listing: &Listing) -> Self {
        Self(
            listing
                .all()
                .iter()
                .filter(|path| is_manifest(path))
                .filter_map(|path| Present::read(path, snapshot))
                .collect(),
        )
    }

    /// Reads a manifest again after it came, went or changed.
    pub fn follow(&mut self, path: &str, snapshot: &Snapshot, listing: &Listing) {
        let place = self.0.binary_search_by(|present| (*present.path).cmp(path));
        let at = place.inspect(|&at| drop(self.0.remove(at))).unwrap_or_else(|at| at);
        if let Some(present) = listing.has_file(path).then(|| Present::read(&path.into(), snapshot)).flatten() {
            self.0.insert(at, present);
        }
    }
}
