//! How much the words of each kind of file count.

use super::Level;
use crate::formats::{layout, paths};

#[rustfmt::skip]
const CONFIG: &[&str] = &[
    "json", "jsonc", "yaml", "yml", "toml", "ini", "cfg", "conf", "properties", "xml", "plist", "env", "example",
    "sample", "html", "css", "scss", "j2", "jinja", "tmpl", "tpl", "hbs", "cmake", "csproj", "props", "bat", "cmd",
    "cue", "hcl", "bzl", "ipynb", "wit", "thrift", "fbs", "capnp", "smithy", "tsp",
];
#[rustfmt::skip]
const CONFIG_NAMES: &[&str] = &[
    "Makefile", "Dockerfile", "Containerfile", "justfile", "Justfile", "Rakefile", "Gemfile", "Procfile",
    "CMakeLists.txt",
];
/// Build output, translations and copies of the documentation repeat names, and keep none alive.
#[rustfmt::skip]
const COPIES: &[&str] = &[
    "dist", ".build", ".next", ".yarn", ".docusaurus", "_site", "coverage", "locales", "locale", "i18n", "translations",
    "versioned_docs",
];
/// Prose and diagrams, then data and leftovers. A name in one of these is a copy too.
#[rustfmt::skip]
const NO_SOURCE: &[&str] = &[
    "adoc", "asciidoc", "mdoc", "qmd", "rmd", "tex", "org", "pod", "rdoc", "man", "htm", "mmd", "mermaid", "puml", "dot",
    "drawio", "excalidraw", "svg", "cast", "po", "pot", "xlf", "csv", "tsv", "jsonl", "ndjson", "lock", "sum", "map",
    "snap", "golden", "log", "out", "patch", "diff", "orig", "rej", "bak", "backup", "old", "tmp", "disabled",
];
const MANUALS: &[&str] = &["docs", "doc", "documentation", "man", "website", "wiki"];

/// A larger file is generated, and holds no name that a person chose.
pub const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tier {
    Program,
    Test,
    /// It uses names, and defines none.
    Config,
    /// Its language is not known here. A name may have moved into it, or only be repeated there.
    Unknown,
}

impl Tier {
    /// `None` for a file whose words do not count.
    pub fn of(path: &str) -> Option<Self> {
        let (name, extension) = (paths::file_name(path), layout::extension(path));
        let is_script =
            extension.is_none() && !name.starts_with('.') && layout::is_in(path, &["bin", "scripts", "hooks"]);
        let is_config = extension.is_some_and(|extension| CONFIG.contains(&extension))
            || CONFIG_NAMES.iter().any(|known| name.starts_with(known))
            || name.starts_with(".env");
        // A tracker keeps its issues that way.
        let is_tool_data = extension == Some("json") && path.starts_with('.') && path.contains('/');
        let is_generated =
            name.contains(".min.") || name.contains("-lock.") || layout::is_in(path, COPIES) || is_tool_data;
        let is_view = name.ends_with(".blade.php") || extension == Some("erb");
        match ((layout::is_code(path) || is_script) && !is_view, is_config || is_view) {
            (false, false) if !may_be_source(path) => None,
            _ if is_generated || layout::is_vendored(path) => None,
            (false, false) => Some(Self::Unknown),
            _ if layout::is_test(path) => Some(Self::Test),
            (true, _) => Some(Self::Program),
            (false, true) => Some(Self::Config),
        }
    }

    pub fn max_bytes(self) -> usize {
        if matches!(self, Self::Config | Self::Unknown) { MAX_BYTES / 4 } else { MAX_BYTES }
    }

    pub(super) fn lowers(self, level: Level) -> Level {
        match self {
            Self::Program => level,
            Self::Test if level >= Level::Local => Level::Fixture,
            Self::Test | Self::Unknown => Level::Aside,
            Self::Config => level.min(Level::Used),
        }
    }
}

/// Of the files with no extension, `Tiltfile`, `BUILD` and `deploy` are source, and `NEWS` and `.cursorrules` are not.
fn may_be_source(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_no_source = |extension: &str| NO_SOURCE.iter().any(|known| known.eq_ignore_ascii_case(extension));
    let is_script = || name.ends_with("file") || name == "BUILD" || !name.contains(char::is_uppercase);
    let fits = layout::extension(path).map_or_else(is_script, |end| !is_no_source(end));
    let is_for_readers = layout::is_prose(path) || name.contains(".md.") || layout::is_in(path, MANUALS);
    fits && !(is_for_readers || layout::is_media(path) || path.starts_with('.') || layout::is_test(path))
}
