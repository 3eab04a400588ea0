//! The old addresses that a site still answers at, by its config, a list of redirects or a page's frontmatter.

use regex::{Regex, RegexBuilder};

use super::site::route;
use crate::formats::paths;
use crate::mentions::facts::{Case, Fact};

const FILES: &[&str] = &["_redirects", "vercel.json", "netlify.toml", "next.config.js", "redirects"];
/// How many regular expressions of one file are read, and how many bytes each may compile to.
const MAX_PATTERNS: usize = 2000;
const MAX_PATTERN_SIZE: usize = 1 << 16;

/// What could be addresses in one file.
struct List {
    words: Vec<String>,
    /// How many of the words come before the file first says "redirect".
    preamble: usize,
    /// As nginx and Apache have them: `^/web/(berths|tides)/(.*)$`.
    patterns: Vec<Regex>,
}

impl List {
    fn of(text: &str) -> Self {
        let words =
            text.split(|c: char| c.is_whitespace() || "\"'`,=".contains(c)).map(|word| word.trim_end_matches(':'));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
        let patterns = words.iter().filter(|word| word.starts_with("^/")).take(MAX_PATTERNS);
        let patterns = patterns.filter_map(|word| RegexBuilder::new(word).size_limit(MAX_PATTERN_SIZE).build().ok());
        Self {
            preamble: words.iter().position(|word| word.to_lowercase().contains("redirect")).unwrap_or(words.len()),
            // One that takes in every address sends readers to HTTPS or to another host, and not to the moved page.
            patterns: patterns.filter(|pattern| !pattern.is_match("/no/such/page")).collect(),
            words,
        }
    }
}

/// `address` counts from the site's root, and has no extension.
pub fn has(case: Case, address: &str) -> bool {
    let Case { document, scene, .. } = case;
    case.trail.note(Fact::ANY_DOCUMENT);
    case.trail.note(Fact::name("redirects"));
    let (name, rooted) = (paths::file_name(address), format!("/{address}"));
    let is_this = |word: &str| {
        let source = route(word.trim_end_matches(['/', '*']).split(':').next().unwrap_or_default());
        let covers_folder = word.ends_with('*')
            && paths::ancestors(address).any(|folder| !folder.is_empty() && paths::ends_in(&source, folder));
        covers_folder || paths::ends_in(&source, address) || (!source.is_empty() && paths::ends_in(address, &source))
    };
    let pages = scene
        .entries
        .iter()
        .filter(|entry| entry.document.site == document.site)
        .filter_map(|entry| entry.page.as_ref()?.as_ref().ok());
    let root = document.site.as_ref().map_or("", |site| &site.root);
    let files = FILES
        .iter()
        .flat_map(|name| case.files.with_stem(name))
        .filter(|file| paths::below(root, file).is_some() || !file.contains('/'))
        .chain(document.site.as_ref().map(|site| &*site.config));
    pages.flat_map(|page| &page.opening.routes).any(|own| own.contains(name) && is_this(own))
        || files.filter_map(|file| Some((file, case.files.parsed(file, List::of).ok()??))).any(|(file, list)| {
            let words = &list.words[if file.contains("redirect") { 0 } else { list.preamble }..];
            words.iter().any(|word| (word.contains(name) || word.ends_with('*')) && is_this(word))
                || list.patterns.iter().any(|pattern| pattern.is_match(&rooted))
        })
}
