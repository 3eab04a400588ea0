//! Documentation sites, found by the files that configure them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::formats::{layout, paths};
use crate::snapshot::Listing;

/// A config file's name up to its extension, with the folder that a generator keeps it in.
#[rustfmt::skip]
const CONFIGS: &[&str] = &[
    "docusaurus.config", "mkdocs", "zensical", ".vitepress/config", ".vuepress/config", "astro.config", "mint", "hugo",
    "_default/hugo", "_default/config", "zola", "book", "rspress.config", "vocs.config", "source.config",
    "theme.config", ".gitbook", "fern.config",
];
/// Names that other tools use too, each with what must lie beside it.
const SHARED_CONFIGS: [(&str, &[&str]); 20] = [
    ("site.xml", &["markdown"]),
    ("writerside.cfg", &[]),
    ("_toctree.yml", &[]),
    ("docset.yml", &[]),
    ("_docset.yml", &[]),
    ("_quarto.yml", &[]),
    ("_pkgdown.yml", &[]),
    ("myst.yml", &[]),
    ("retype.yml", &[]),
    ("gatsby-config.js", &["content", "docs"]),
    ("mix.exs", &["docs", "guides"]),
    ("docfx.json", &["index.md", "toc.yml"]),
    ("make.jl", &["src/index.md"]),
    ("_config.yml", &[]),
    ("docs.json", &[]),
    ("_sidebar.md", &[]),
    ("SUMMARY.md", &["README.md"]),
    ("conf.py", &["index.md", "index.rst"]),
    ("config.toml", &["content"]),
    ("config.yaml", &["content"]),
];
/// Where a site's pages are when its config lies above them.
#[rustfmt::skip]
const CONTENT: &[&str] = &[
    "docs", "doc", "content", "src", "pages", "documentation", "site", "website", "book", "i18n",
];

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// The folder of its config.
    pub root: Arc<str>,
    pub config: Arc<str>,
    /// A folder beside the root that holds its pages, as `docs/` does for `website/`.
    outside: Option<String>,
}

/// Whether a file's name is that of a site's config.
pub fn may_be_config(path: &str) -> bool {
    root_of(path).is_some() || SHARED_CONFIGS.iter().any(|(name, _)| paths::ends_in(path, name))
}

fn root_of(config: &str) -> Option<&str> {
    let (stem, extension) = config.rsplit_once('.')?;
    let name = CONFIGS.iter().find(|name| paths::ends_in(stem, name))?;
    let fits = match *name {
        "mint" => extension == "json",
        "book" | "zola" => extension == "toml",
        _ => {
            ["js", "mjs", "cjs", "ts", "mts", "jsx", "tsx", "json", "yml", "yaml", "toml"].contains(&extension)
                && (name.contains('.') || !extension.contains('s') || extension == "json")
        }
    };
    let root = stem[..stem.len() - name.len()].trim_end_matches('/');
    fits.then(|| if name.starts_with("_default") { paths::parent(root) } else { root })
}

impl Site {
    pub(super) fn configured_by(config: &Arc<str>, listing: &Listing) -> Option<Self> {
        let has = |folder: &str, name: &str| listing.has(&paths::child(folder, name));
        let shared = || {
            let (folder, (_, beside)) =
                (paths::parent(config), SHARED_CONFIGS.iter().find(|(name, _)| paths::ends_in(config, name))?);
            (beside.is_empty() || beside.iter().any(|name| has(folder, name))).then_some(folder)
        };
        let root = root_of(config).or_else(shared).filter(|_| !layout::is_foreign(config))?;
        let has_pages = listing.under(root).iter().filter(|path| layout::is_markdown(path)).nth(3).is_some();
        let mut beside = paths::ancestors(root).map(|folder| paths::child(folder, "docs"));
        let outside = beside.find(|docs| !has_pages && docs != root && listing.has(docs));
        Some(Self { root: root.into(), config: config.clone(), outside })
    }

    /// Whether a document is one of its pages, and not a README that people read on the forge.
    pub(super) fn has_page(&self, path: &str) -> bool {
        let is_outside = self.outside.as_ref().is_some_and(|docs| paths::below(docs, path).is_some());
        let is_readme = layout::is_readme(path);
        let in_root = |inside: &str| match inside.split_once('/') {
            Some((top, _)) => CONTENT.contains(&top) || !self.root.is_empty() || !(is_readme || top.starts_with('.')),
            None if self.root.is_empty() => inside.starts_with("index.") || inside.ends_with(".mdx"),
            None => !is_readme || self.config.ends_with(".md"),
        };
        is_outside || paths::below(&self.root, path).is_some_and(in_root)
    }

    /// Whether a file can be one that the site serves.
    pub fn may_serve(&self, path: &str) -> bool {
        paths::below(&self.root, path).is_some() || self.has_page(path)
    }
}
