//! Which manifests a document's version is held to.

use super::statement::Subject;
use crate::formats::manifest::{Kind, Manifest, Version};
use crate::formats::{layout, paths};
use crate::mentions::facts::{Case, Present};

type Stating<'a> = Vec<(&'a Present, &'a Version)>;

/// Each with the version that it states, the outermost first.
pub fn stating<'a>(case: Case<'a>, subject: &Subject) -> Stating<'a> {
    let all = case.manifests.all().filter(|present| is_binding(case, present));
    let mut all: Vec<_> =
        all.filter_map(|present| Some((present, version_in(present.manifest()?, subject)?))).collect();
    if let Subject::Toolchain(_) = subject {
        keep_nearest(case, &mut all);
    }
    all.sort_by_key(|(present, _)| present.path.len());
    all
}

fn version_in<'m>(manifest: &'m Manifest, subject: &Subject) -> Option<&'m Version> {
    match subject {
        Subject::Toolchain(toolchain) => {
            manifest.minimum.as_ref().filter(|(own, _)| own == toolchain).map(|(_, version)| version)
        }
        Subject::Package { name, .. } => manifest
            .version
            .as_ref()
            .filter(|_| manifest.name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name))),
    }
}

fn is_binding(case: Case, present: &Present) -> bool {
    let (document, path) = (case.document, &*present.path);
    // A site's own manifest is about building the site, which only a page for its writers tells of.
    let is_sites = layout::is_in(path, &["docs", "website"])
        || document.site.as_ref().is_some_and(|site| !site.root.is_empty() && paths::below(&site.root, path).is_some());
    let is_for_writers = document.site.is_some() && document.is_for_contributors();
    // Cargo writes `name = "1.0"`, and a package of that name for npm may have another version.
    let is_namesake = present.kind == Kind::PackageJson && case.mention.text.contains(" = ");
    case.speaks_for(path) && (is_for_writers || !is_sites) && !layout::is_test(path) && !is_namesake
}

/// Keeps the nearest manifest above the document, and all others in that folder.
fn keep_nearest(case: Case, all: &mut Stating) {
    let path = &*case.document.path;
    let in_folder =
        |folder| all.iter().map(|(present, _)| *present).find(|present| paths::parent(&present.path) == folder);
    let Some(nearest) = paths::ancestors(path).find_map(in_folder) else {
        // An example need not use the one package that states a minimum.
        return all.retain(|_| !case.document.is_sample());
    };
    let folder = paths::parent(&nearest.path);
    // A package of its own that states no minimum is not bound by the one above it.
    let is_nearer = |present: &Present| {
        let own = paths::parent(&present.path);
        present.kind == nearest.kind && own.len() > folder.len() && paths::below(own, path).is_some()
    };
    let is_bound = case.document.site.is_some() || !case.manifests.all().any(is_nearer);
    all.retain(|(present, _)| is_bound && paths::below(folder, &present.path).is_some());
}
