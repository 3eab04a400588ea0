//! Languages that share their names, by the extensions of their files and the labels of their fences.

use crate::formats::layout;

#[rustfmt::skip]
const FAMILIES: &[&[&str]] = &[
    &["ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts", "vue", "svelte", "astro", "typescript", "javascript", "html"],
    &["py", "pyi", "python", "python3", "pycon", "ipython"],
    &["java", "kt", "kts", "kotlin", "scala", "groovy"],
    &["cs", "csharp", "c#", "razor", "fs", "fsharp"],
    &["go", "golang"],
    &["rb", "ruby", "erb"],
    &["php"],
    &["swift"],
];

/// Whether a fence with this label cannot use what a file defines. C, C++ and Rust are called from any language.
pub fn is_foreign_to(label: &str, path: &str) -> bool {
    let family = FAMILIES.iter().find(|family| layout::extension(path).is_some_and(|own| family.contains(&own)));
    family.is_some_and(|family| !family.iter().any(|known| known.eq_ignore_ascii_case(label)))
}
