//! What the names in a path say about a file, by the customs that most projects share.

use super::paths;

#[rustfmt::skip]
const VENDORED: &[&str] = &[
    "fixtures", "fixture", "__fixtures__", "test-fixtures", "test_fixtures", "testdata", "test-data", "test_data",
    "__snapshots__", "vendor", "vendors", "vendored", "third_party", "third-party", "thirdparty", "3rdparty", "3rd_party",
    "3rd-party", "node_modules", ".venv", "site-packages", "Pods", "Carthage", "bower_components",
];
#[rustfmt::skip]
const TEMPLATES: &[&str] = &[
    "templates", "template", "_templates", "scaffold", "scaffolds", "boilerplate", "skeleton", "starters", "stubs",
];
const SAMPLES: &[&str] = &["examples", "example", "samples", "sample", "demo", "demos", "assets"];
#[rustfmt::skip]
const ARCHIVES: &[&str] = &[
    "archive", "archived", "archives", "_archive", ".archive", "deprecated", "backup", "backups",
];
const TRIALS: &[&str] = &["references", "playground", "playgrounds", "sandbox", "experiments"];
#[rustfmt::skip]
const TESTS: &[&str] = &[
    "test", "tests", "__tests__", "__mocks__", "mocks", "testing", "spec", "e2e", "evals", "bench", "benches", "benchmarks", "testutil", "test-utils",
    "test_utils",
];
const PROSE: &[&str] = &["md", "mdc", "mdx", "markdown", "txt", "rst"];
#[rustfmt::skip]
const DATA: &[&str] = &[
    "json", "jsonc", "yaml", "yml", "toml", "ini", "cfg", "conf", "xml", "html", "css", "scss", "lock", "csv", "svg",
    "mod", "env", "example", "asc",
];
#[rustfmt::skip]
const MEDIA: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "pdf", "mp3", "mp4", "mov", "webm", "wav", "woff", "woff2", "ttf",
    "otf", "zip", "gz", "tgz", "jar", "whl", "wasm",
];
#[rustfmt::skip]
const CODE: &[&str] = &[
    "ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts", "vue", "svelte", "astro", "py", "pyi", "go", "rs", "rb",
    "erb", "rake", "java", "kt", "kts", "scala", "swift", "m", "mm", "c", "h", "cc", "cpp", "cxx", "hpp", "hh", "cu",
    "cs", "razor", "fs", "php", "ex", "exs", "erl", "hs", "ml", "clj", "dart", "lua", "zig", "nix", "sh", "bash", "zsh",
    "fish", "ps1", "sql", "proto", "graphql", "prisma", "tf", "gradle", "groovy", "mk", "pl", "jl", "vim", "sol", "pyx",
];

/// The last extension of a path's file name. A name such as `.env` has none.
pub fn extension(path: &str) -> Option<&str> {
    let (stem, extension) = paths::file_name(path).rsplit_once('.')?;
    let is_word = extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && extension.chars().all(|c| c.is_ascii_alphanumeric());
    (!stem.is_empty() && is_word && extension.len() <= 10).then_some(extension)
}

/// What stays of a file's name in the address of a page: `setup` for `docs/01-setup.md`.
pub fn stem(path: &str) -> &str {
    let name = paths::file_name(path);
    let name = unnumbered(name);
    name.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// The same without a leading dot, so that `.env` and `.env.example` share one.
pub fn bare_stem(path: &str) -> &str {
    stem(paths::file_name(path).trim_start_matches('.'))
}

/// A name without the number that orders it: `setup` for `01-setup`.
pub fn unnumbered(name: &str) -> &str {
    let rest = name.trim_start_matches(|c: char| c.is_ascii_digit());
    // After a dot there may be only an extension, as in `404.md`, or the rest of a version.
    let is_name = |after: &&str| {
        after.starts_with(char::is_alphabetic) && after.len() > 1 && (after.contains('.') || !has_file_extension(name))
    };
    let dotted = || rest.strip_prefix('.').filter(is_name);
    rest.strip_prefix(['-', '_']).or_else(dotted).filter(|after| rest != name && !after.is_empty()).unwrap_or(name)
}

pub fn is_prose(path: &str) -> bool {
    extension(path).is_some_and(|extension| PROSE.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}

pub fn is_readme(path: &str) -> bool {
    paths::file_name(path).eq_ignore_ascii_case("README.md")
}

pub fn is_markdown(path: &str) -> bool {
    extension(path).is_some_and(|extension| {
        ["md", "mdx", "mdc", "markdown"].iter().any(|known| known.eq_ignore_ascii_case(extension))
    })
}

pub fn is_code(path: &str) -> bool {
    extension(path).is_some_and(|extension| CODE.contains(&extension))
}

/// Whether a file is an image, a recording, a font or an archive.
pub fn is_media(path: &str) -> bool {
    extension(path).is_some_and(|extension| MEDIA.contains(&extension))
}

/// Whether the extension is one that files have, unlike that of `console.log` or `example.com`.
pub fn has_file_extension(path: &str) -> bool {
    is_prose(path)
        || is_code(path)
        || is_media(path)
        || extension(path).is_some_and(|extension| DATA.contains(&extension))
}

/// Whether any of the folders that hold a file has one of these names.
pub fn is_in(path: &str, names: &[&str]) -> bool {
    paths::parent(path).split('/').any(|folder| names.iter().any(|name| name.eq_ignore_ascii_case(folder)))
}

/// Whether a file belongs to another project that this one copies or tests against.
pub fn is_vendored(path: &str) -> bool {
    let is_named = |folder: &str| folder.ends_with("-vendored") || folder.starts_with("third_party_");
    is_in(path, VENDORED) || paths::parent(path).split('/').any(is_named)
}

/// Whether other projects are stamped out from a file.
pub fn is_template(path: &str) -> bool {
    is_in(path, TEMPLATES) || paths::parent(path).contains("{{")
}

pub fn is_foreign(path: &str) -> bool {
    is_vendored(path) || is_template(path)
}

pub fn is_sample(path: &str) -> bool {
    is_in(path, SAMPLES) || [".Examples/", ".Samples/"].iter().any(|end| path.contains(end))
}

/// Whether a file is kept though it is no longer in force.
pub fn is_archived(path: &str) -> bool {
    is_in(path, ARCHIVES)
        || ["archived-", "deprecated_", "deprecated-", "docs-deprecated"]
            .iter()
            .any(|mark| paths::parent(path).contains(mark))
        || paths::parent(path).split('/').any(is_versions_archive)
}

/// `v2-archive` or `archive-2025`, and not `s3-archive`.
fn is_versions_archive(folder: &str) -> bool {
    let is_number = |word: &str| word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    folder.split(['-', '_']).any(|word| ARCHIVES.contains(&word)) && folder.split(['-', '_']).any(is_number)
}

/// Whether a file is where people try things out.
pub fn is_trial(path: &str) -> bool {
    is_in(path, TRIALS)
}

pub fn is_test(path: &str) -> bool {
    let name = paths::file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    is_in(path, TESTS)
        || path.contains("Tests/")
        || ["conftest", "tests"].contains(&stem)
        || stem.starts_with("test_")
        || ["_test", "_tests", "_spec", ".test", ".spec", ".test-d", ".stories", "Test", "Tests"]
            .iter()
            .any(|end| stem.ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_has_no_number_and_no_extension() {
        let names =
            ["docs/01-setup.md", "a.test.ts", ".env", "404.md", "_index.md", "2.deploy", "3.azure.md", "1.2.md"];
        assert_eq!(names.map(stem), ["setup", "a", ".env", "404", "_index", "deploy", "azure", "1"]);
    }
}
