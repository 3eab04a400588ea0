//! Links inside a documentation site.
//!
//! Generators differ too much to be imitated. So a link is resolved in every way that one of them might, and is broken
//! only if it once led to a page, does not now, and is not redirected.

use super::destination::escaped;
use super::redirects;
use crate::formats::{layout, paths};
use crate::mentions::extract::Form;
use crate::mentions::facts::{Case, Said};
use crate::mentions::kinds::removal::Removal;
use crate::mentions::reason::Reason;
use crate::mentions::ruling::Ruling;
use crate::model::Rule;

/// Folders whose files a site serves from its root.
#[rustfmt::skip]
const SERVED: &[&str] = &[
    "docs", "content", "static", "public", "src", "pages", "src/pages", "src/content/docs", "docs/en", "en",
];
const SITE_FOLDERS: &[&str] = &["site", "website", "book", "gitbook", "pages", "content", "wiki"];
/// What a folder of documents has if something builds or serves it.
#[rustfmt::skip]
const PUBLISHED_WITH: &[&str] = &[
    "index.html", "CNAME", ".nojekyll", "package.json", "Gemfile", "docfx.json", "Doxyfile",
];
const INDEXES: &[&str] = &["index", "_index", "readme"];

/// Whether a link is read as a site would read it. A page can be a site's though no config in the project says so.
pub fn applies(case: Case, path: &str) -> bool {
    let document = case.document;
    let is_page = layout::is_in(&document.path, &["docs", "doc", "content", "pages", "wiki", "site", "website"])
        || document.path.ends_with(".mdx");
    let is_address =
        path.starts_with('/') || matches!(layout::extension(path.trim_end_matches('/')), None | Some("html"));
    // A link from the root to a source file that the project had was never an address on a site.
    let was_source = || layout::is_code(path) && path.strip_prefix('/').is_some_and(|file| case.files.is_lost(file));
    // An application serves these as they are, and has its own way to show them. DocC finds a resource by its name.
    let is_served = layout::is_in(&document.path, &["public", "static"]) || document.path.contains(".docc/");
    let is_site_link =
        document.site.is_some() || is_served || (is_page && is_address && !was_source()) || path.starts_with("@/");
    is_site_link && document.purpose.is_none() && case.mention.form != Form::Import
}

/// Whether a page has the marks of a site's, though the project has no config that is known here. Many generators are
/// home-made, or live in another repository.
pub fn may_be_published(case: Case) -> bool {
    let is_site = |folder: &str| {
        let name = paths::file_name(folder).to_lowercase();
        let is_published = || PUBLISHED_WITH.iter().any(|mark| case.files.has_file(&paths::child(folder, mark)));
        name.split(['-', '_']).any(|word| SITE_FOLDERS.contains(&word)) || (name.starts_with("doc") && is_published())
    };
    let Case { document, page, .. } = case;
    document.purpose.is_none()
        && (page.opening.has_title
            || (!layout::is_readme(&document.path) && paths::ancestors(&document.path).any(is_site)))
}

/// A page's path as an address: without its extension, its number prefixes, or a closing `index`.
pub(super) fn route(path: &str) -> String {
    let is_page =
        layout::is_markdown(path) || matches!(layout::extension(path), Some("html" | "ipynb" | "rst" | "astro"));
    let path = if is_page { path.rsplit_once('.').map_or(path, |(stem, _)| stem) } else { path };
    // Middleman and the Terraform Registry serve `setup.html.markdown` as `setup.html`.
    let path = path.strip_suffix(".html").unwrap_or(path);
    let mut parts: Vec<_> =
        path.split('/').map(layout::unnumbered).filter(|part| !part.is_empty() && !part.starts_with('(')).collect();
    parts.pop_if(|last| INDEXES.iter().any(|index| index.eq_ignore_ascii_case(last)));
    parts.join("/")
}

/// One way to read a link: the folder that it counts from, and the part of it that was taken for the site's own prefix.
struct Reading<'p> {
    base: String,
    prefix: &'p str,
    route: String,
}

/// The likeliest first. There are a hundred or so, and a link that works needs few of them.
fn readings<'p>(case: Case<'p>, path: &'p str) -> impl Iterator<Item = Reading<'p>> {
    let document = case.document;
    let path = path.strip_prefix('@').map_or(path, |rest| rest.strip_prefix("site").unwrap_or(rest));
    let bases = move || {
        // A site that serves `a.md` as `a/` counts from there, and one that serves `a/index.md` as `a` from above it.
        let own = (!path.starts_with('/')).then(|| [document.folder().to_owned(), route(&document.path)]);
        let folders = paths::ancestors(&document.path).chain(document.site.as_ref().map(|site| &*site.root));
        let served = |folder| [""].iter().chain(SERVED).filter_map(move |served| paths::join(folder, served));
        own.into_iter().flatten().chain(folders.flat_map(served))
    };
    // An address may start with the site's own folder and a language or a version. A `..` too many stops at the root.
    let cuts = path.match_indices('/').map(|(at, _)| at);
    let cuts = cuts.filter(move |at| path.starts_with('/') && *at > 0 && at + 1 < path.len());
    let climbs = path.len() - path.trim_start_matches("../").len();
    let cuts = [0].into_iter().chain(cuts.take(2)).chain((climbs > 0 && !layout::is_markdown(path)).then_some(climbs));
    let read = move |cut: usize, base: String| {
        Some(Reading { prefix: &path[..cut], route: route(&paths::join(&base, &path[cut..])?), base })
    };
    cuts.flat_map(move |cut| bases().filter_map(move |base| read(cut, base)))
}

/// Each file and folder, past or present, with the last name of a link, and its address. Files come first.
fn namesakes<'a>(case: Case<'a>, path: &str) -> Vec<(&'a str, String)> {
    let Some(first) = readings(case, path).next() else { return Vec::new() };
    let pages = case.files.with_stem(paths::file_name(&first.route));
    let pages = pages.filter(|page| !layout::is_code(page) || page.contains("pages/"));
    let mut pages: Vec<_> = pages.map(|page| (page, route(page))).collect();
    pages.sort_by_key(|(page, _)| layout::extension(page).is_none());
    pages
}

/// Any `public/` folder may be served from the root, Maven lays its resources over its pages, and Writerside
/// finds a topic by its name alone.
fn is_found_anywhere(case: Case, path: &str, page: &str) -> bool {
    let is_served = |folder| path.starts_with('/') && paths::ends_in(page, &format!("{folder}{path}"));
    let is_writerside = case.document.site.as_ref().is_some_and(|site| paths::ends_in(&site.config, "writerside.cfg"));
    let is_mavens = || page.contains("site/resources/") && paths::ends_in(page, &format!("resources/{path}"));
    ["public", "static"].into_iter().any(is_served) || is_mavens() || (is_writerside && paths::file_name(page) == path)
}

/// The page that a link leads to now.
pub fn page(case: Case, path: &str) -> Option<String> {
    let mut living = namesakes(case, path);
    living.retain(|(page, _)| case.files.has(page));
    let fitting = |reading: Reading| living.iter().find(|(_, route)| route.eq_ignore_ascii_case(&reading.route));
    let found = readings(case, path).take_while(|_| !living.is_empty()).find_map(fitting);
    let found = found.or_else(|| living.iter().find(|(page, _)| is_found_anywhere(case, path, page)))?.0.to_owned();
    let mut indexes =
        ["index.md", "index.mdx", "_index.md", "README.md"].into_iter().map(|name| paths::child(&found, name));
    Some(indexes.find(|index| !case.files.has_file(&found) && case.files.has_file(index)).unwrap_or(found))
}

pub fn judge(case: Case, path: &str) -> Ruling {
    if let Some(page) = page(case, path) {
        return Ruling::at(Reason::PageExists, &page);
    }
    let readings: Vec<_> = readings(case, path).collect();
    let fitting = |(page, route): (_, String)| {
        Some((readings.iter().position(|reading| reading.route.eq_ignore_ascii_case(&route))?, page))
    };
    let candidates: Vec<(_, &str)> = namesakes(case, path).into_iter().filter_map(fitting).collect();
    let is_served =
        |page: &str| case.document.site.as_ref().is_none_or(|site| site.may_serve(page)) || path.contains("../");
    let lost = candidates.iter().filter(|(_, page)| {
        case.files.is_lost(page) && is_served(page) && !case.files.held_only(page, layout::is_code)
    });
    let Some((at, target)) = lost.max_by_key(|(at, page)| {
        (case.files.removal(&[page]).map_or(u32::MAX, |change| change.number), std::cmp::Reverse(*at))
    }) else {
        return case
            .blind_spot()
            .map_or(Reason::SiteAddress.into(), |blind_spot| case.undecided(Rule::DEAD_LINK, blind_spot));
    };
    let (reading, removal) = (&readings[*at], Removal::of(case, target, &[target]));
    // A build writes the pages of `/api/` into a folder that git ignores.
    let is_built = |reading: &Reading| {
        let folder = paths::parent(&reading.route);
        reading.prefix.is_empty()
            && folder != reading.base
            && case.files.has(&reading.base)
            && case.files.is_ignored(folder, true)
    };
    match removal.said {
        _ if case.files.is_output(target) || readings.iter().any(is_built) => Reason::GitIgnored.into(),
        _ if redirects::has(case, paths::below(&route(&reading.base), &reading.route).unwrap_or(&reading.route)) => {
            Reason::Redirected.into()
        }
        Said::Unknown => case.undecided(Rule::DEAD_LINK, Reason::MissingObjects),
        Said::With | Said::After(_) => Reason::NeverTrue.into(),
        Said::Before => {
            let fault = removal.fault(case, Rule::DEAD_LINK, |new| spell(path, reading, new));
            // A build may serve any folder of images from the root.
            let new = fault.proof.loss.as_ref().and_then(|loss| loss.renamed_to.as_deref());
            let is_gathered =
                layout::is_media(path) && path.starts_with('/') && new.is_some_and(|new| new.ends_with(path));
            // A site may find a page by its last name, whichever chapter it is in.
            let is_a_slug =
                new.is_some_and(|new| layout::extension(path).is_none() && paths::file_name(&route(new)) == path);
            Ruling::faulty(if is_gathered || is_a_slug { Reason::MayBePublished } else { Reason::Removed }, fault)
        }
    }
}

/// A page's address in the link's own style.
fn spell(path: &str, reading: &Reading, new: &str) -> Option<String> {
    let inside = paths::relative(&reading.base, new);
    let (is_absolute, is_file) =
        (path.starts_with('/'), layout::extension(path).is_some_and(|extension| extension != "html"));
    if path.starts_with('@') || (is_absolute && inside.starts_with("../")) || !(is_file || is_absolute) {
        return None;
    }
    let start = if is_absolute {
        "/"
    } else if path.starts_with("./") && !inside.starts_with("../") {
        "./"
    } else {
        ""
    };
    let end = ["/", ".html"].into_iter().find(|end| path.ends_with(end)).unwrap_or_default();
    Some(format!("{}{start}{}{end}", reading.prefix, escaped(&if is_file { inside } else { route(&inside) })))
}
