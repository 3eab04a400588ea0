//! Pages that may be the notes of a piece of work, though neither their path nor their opening says so.
//!
//! People and agents leave many of these beside a manual. They name the code as it was that week, and nobody means to
//! keep them up. A link that once worked is broken in them too, and is not doubted.

use serde::{Deserialize, Serialize};

use crate::formats::{layout, paths};
use crate::mentions::document::{Document, Purpose};
use crate::mentions::extract::Notice;
use crate::mentions::facts::{Case, Fact};

/// A page with this many versions is being kept.
const KEPT_VERSIONS: usize = 5;
/// A page that is edited this long after it was written is being kept, in seconds.
const KEPT_FOR: i64 = 30 * 24 * 3600;
/// The first word of a name that every project keeps up.
#[rustfmt::skip]
const STANDARD_NAMES: &[&str] = &[
    "readme", "contributing", "architecture", "development", "developing", "hacking", "install", "installation", "faq",
    "testing", "usage", "config", "configuration", "setup", "quickstart", "troubleshooting", "api", "index", "releasing",
    "security", "maintaining",
];
const ENTRANCES: [&str; 4] = ["README.md", "index.md", "AGENTS.md", "CLAUDE.md"];

/// How many documents a project has. The more it has, the fewer of them it keeps up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Size {
    Small,
    Large,
    Sprawling,
}

impl Size {
    pub fn of(documents: usize) -> Self {
        match documents {
            ..40 => Self::Small,
            40..300 => Self::Large,
            300.. => Self::Sprawling,
        }
    }
}

/// Whether a document is one that a project means to keep true of itself, whatever becomes of the others.
pub fn is_front_page(document: &Document) -> bool {
    let stem = layout::stem(&document.path);
    let name = stem.split(['-', '_']).next().unwrap_or_default();
    // Deep in the tree, `api-contracts.md` is one note among others. `README_zh.md` is a README anywhere.
    let is_a_note = name != stem && document.path.matches('/').count() > 1 && !name.eq_ignore_ascii_case("readme");
    let is_standard = !is_a_note && STANDARD_NAMES.iter().any(|known| known.eq_ignore_ascii_case(name));
    matches!(document.purpose, Some(Purpose::Memory | Purpose::Rule))
        || (is_standard && !document.path.ends_with("design.md"))
}

fn may_be_one(case: Case) -> bool {
    case.document.purpose.is_none() && !is_front_page(case.document)
}

pub fn has_caveat(case: Case) -> bool {
    let Case { document, page, mention, .. } = case;
    (may_be_one(case) && page.opening.has_caveat)
        || (document.is(Purpose::Routine) && page.opening.notice == Some(Notice::Historical))
        || page.has_section_caveat(mention)
}

pub fn reads_as_one(case: Case) -> bool {
    may_be_one(case) && case.page.reads_as_a_log()
}

/// `docs/v2/` describes a release that another branch holds, if there is a `docs/v3/`, or if `docs/` itself has the same
/// chapter. So does `api-v13.md` beside `api-v14.md`.
pub fn is_of_an_earlier_version(Case { document, files, .. }: Case) -> bool {
    let path = &*document.path;
    let mut starts =
        path.match_indices('v').map(|(at, _)| at).filter(|at| *at == 0 || path[..*at].ends_with(['/', '-', '_']));
    starts.any(|at| {
        let (before, rest) = (&path[..at], path[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit()));
        let Ok(number) = path[at + 1..path.len() - rest.len()].parse::<u16>() else { return false };
        let (end, inside) = rest.split_once('/').unwrap_or((rest, ""));
        let chapter = inside.split_once('/').filter(|_| end.is_empty() && before.ends_with("docs/"));
        files.has(&format!("{before}v{}{end}", u32::from(number) + 1))
            || chapter.is_some_and(|(chapter, _)| files.has(&[before, chapter].concat()))
    })
}

/// It was written in one go, is on no site, and no page that a reader starts from names it.
pub fn is_unkept(case: Case) -> bool {
    is_one_of_many(case)
        && case.document.site.is_none()
        && case.past.edited_for().is_some_and(|span| span < KEPT_FOR)
        && !has_an_entrance(case, &case.document.path)
}

/// It has had few edits and is on no site, and the pages at the root send nobody to it.
pub fn is_seldom_edited(case: Case) -> bool {
    let Case { document, page, past, .. } = case;
    is_one_of_many(case)
        && document.site.is_none()
        && !page.opening.has_title
        && past.edited_for().is_some()
        && past.version_count() < KEPT_VERSIONS
        && !has_an_entrance(case, "README.md")
}

/// Whether a page that a reader starts from names it, among those beside the file `from` and above.
fn has_an_entrance(Case { document, scene, trail, .. }: Case, from: &str) -> bool {
    let name = paths::file_name(&document.path);
    let names_it = |path: String| {
        trail.note(Fact::content(&path));
        let mut pages = scene.entries_at(&path).filter_map(|entry| entry.page.as_ref()?.as_ref().ok());
        pages.any(|page| page.mentions.iter().any(|mention| paths::ends_in(&mention.text, name)))
    };
    let mut entrances = paths::ancestors(from).flat_map(|folder| ENTRANCES.map(|name| paths::child(folder, name)));
    entrances.any(names_it)
}

/// Such a page is as often included in a site, fed to a program or copied from elsewhere as it is read where it lies.
pub fn is_stray(case: Case) -> bool {
    let document = case.document;
    !document.folder().is_empty()
        && !layout::is_in(&document.path, &["docs", "doc", "documentation", ".github"])
        && is_one_of_many(case)
}

/// It is no front page, in a project with more pages than are likely to be kept.
pub fn is_one_of_many(case: Case) -> bool {
    may_be_one(case) && is_among_many(case)
}

pub fn is_among_many(case: Case) -> bool {
    size(case) > Size::Small
}

pub fn size(case: Case) -> Size {
    case.trail.note(Fact::SIZE);
    Size::of(case.scene.entries.len())
}
