//! Links, images and imports: `[the guide](docs/guide.md)`, `<img src="logo.png">`, `@docs/more.md`.
//!
//! A link promises a file, so outside a documentation site it needs no history: it is broken if a forge would show a
//! missing page. No word near it excuses it.

mod destination;
mod filters;
mod redirects;
mod site;

pub use self::destination::{Destination, decoded, escaped};
use self::filters::Suspect;
pub use self::site::may_be_published;
use super::Kind;
use super::removal::{Removal, in_other_case, only_namesake};
use crate::formats::forge_url::FileUrl;
use crate::formats::{layout, paths};
use crate::mentions::document::{Document, Purpose};
use crate::mentions::extract::{Form, Found, Mention, Piece, path_shape};
use crate::mentions::facts::Case;
use crate::mentions::reason::Reason;
use crate::mentions::ruling::{Fault, Ruling, Support};
use crate::model::{MentionKind, Rule};

pub const KIND: Kind = Kind { name: MentionKind::Link, find, rule, judge };

/// Files that an import names without an extension.
const BARE_IMPORTS: &[&str] = &["README", "LICENSE", "CONTRIBUTING", "CHANGELOG", "Makefile", "Dockerfile"];

fn find(piece: Piece, found: &mut Found) {
    match piece {
        Piece::Link(target, form) => match Destination::of(target) {
            Destination::Url(url) => find_url(url, found),
            Destination::Path(path) if !path.is_empty() => _ = found.add(MentionKind::Link, form, path),
            _ => {}
        },
        Piece::Prose(prose) => {
            for word in path_shape::words_with(prose, [b'@', b':']) {
                let import = word.strip_prefix('@').filter(|_| found.reading.is_instruction);
                match (import, import.and_then(path_shape::in_code), Destination::of(word)) {
                    (Some(name), ..) if BARE_IMPORTS.contains(&name) => {
                        found.add(MentionKind::Link, Form::Import, name).is_core = false
                    }
                    (_, Some(path), _) if is_import(path) => _ = found.add(MentionKind::Link, Form::Import, path),
                    (.., Destination::Url(url)) => find_url(url, found),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// The address of a file on a forge is a mention of another kind.
fn find_url(url: &str, found: &mut Found) {
    if FileUrl::parse(url).is_none() {
        found.add(MentionKind::Link, Form::Url, url);
    }
}

/// Whether `@path` can only be an import. `@scope/name.js` may be a package, so history must vouch for it.
pub fn is_import(path: &str) -> bool {
    let is_file = layout::has_file_extension(path) && layout::extension(path) != Some("js") && !path.starts_with('/');
    is_file || path.starts_with("./") || path.starts_with("../")
}

fn rule(document: &Document, mention: &Mention) -> Rule {
    if document.is_core && mention.is_core { Rule::INVALID_PATH_REFERENCE } else { Rule::DEAD_LINK }
}

/// The folders that a link may start from, likeliest first. An agent also tries the folders above an instruction file.
fn bases<'a>(case: Case<'a>, path: &str) -> Vec<&'a str> {
    let (document, own) = (case.document, case.document.folder());
    let is_rooted = path.starts_with('/') || case.mention.form == Form::RootLink;
    let is_shown_at_root = || {
        let name = paths::file_name(&document.path);
        !own.is_empty()
            && case.files.has_file(name)
            && case.scene.snapshot.real_path(name).as_deref() == Some(&document.path)
    };
    match (document.purpose, path_shape::split_root(path).0) {
        (_, Some(path_shape::Root::Plugin)) => document.plugin.as_deref().into_iter().collect(),
        (_, Some(path_shape::Root::Skill)) => document.skill.as_deref().into_iter().collect(),
        _ if !is_rooted && paths::join(own, path).is_none() => Vec::new(),
        (Some(_), _) if is_rooted => document.bases(),
        (Some(_), _) => [vec![own], document.bases()].concat(),
        // `/` is the root of the repository, which is above a project in one of its folders.
        (None, _) if is_rooted => {
            case.scene.snapshot.repo().is_none_or(|repo| repo.prefix().is_empty()).then_some("").into_iter().collect()
        }
        // A forge shows a package's README at the root too, if the root's is a symlink to it.
        (None, _) if is_shown_at_root() => vec![own, ""],
        (None, _) => vec![own],
    }
}

fn targets<'a>(case: Case<'a>, path: &str) -> Vec<(&'a str, String)> {
    let inside = path_shape::split_root(path).1;
    let joined = bases(case, path).into_iter().filter_map(|base| Some((base, paths::join(base, inside)?)));
    joined.map(|(base, target)| (base, case.files.through_symlink(&target).unwrap_or(target))).collect()
}

/// The file or folder at a link's target. `docs/setup` may be a site's name for `docs/setup.md`.
fn existing(case: Case, target: &str) -> Option<String> {
    let page = || case.files.with_extension(target).filter(|_| layout::extension(target).is_none()).map(str::to_owned);
    if target.is_empty() || case.files.has(target) { Some(target.to_owned()) } else { page() }
}

/// What a link in a document leads to, if anything. `path` is decoded.
pub fn resolve(case: Case, path: &str) -> Option<String> {
    let plain = targets(case, path).into_iter().find_map(|(_, target)| existing(case, &target));
    plain.or_else(|| site::applies(case, path).then(|| site::page(case, path))?)
}

fn judge(case: Case) -> Ruling {
    let Case { mention, files, .. } = case;
    if mention.form == Form::Url {
        return Reason::OutsideUrl.into();
    }
    let (rule, path) = (rule(case.document, mention), destination::decoded(&mention.text));
    let targets = targets(case, &path);
    if let Some((base, found)) = targets.iter().find_map(|(base, target)| Some((*base, existing(case, target)?))) {
        return misplaced_import(case, base, &found).unwrap_or_else(|| Ruling::at(Reason::Exists, &found));
    }
    if site::applies(case, &path) {
        return site::judge(case, &path);
    }
    let Some((base, target)) = targets.iter().find(|(_, target)| files.is_lost(target)).or(targets.first()) else {
        return Reason::LeavesProject.into();
    };
    let suspect = Suspect { case, path: &path, targets: &targets, target, is_lost: files.is_lost(target) };
    if let Some(reason) = suspect.veto() {
        return reason.into();
    }
    let (reason, fault) = match suspect.is_lost {
        true => (Reason::Removed, Removal::of(case, target, &[target]).fault(case, rule, |new| spell(case, base, new))),
        false => (Reason::LeadsNowhere, leads_nowhere(case, rule, &path, base, target)),
    };
    Ruling::faulty(suspect.doubt(&fault).unwrap_or(reason), fault)
}

/// Claude Code and Gemini CLI resolve an import from the importing file, and from nowhere else.
fn misplaced_import(case: Case, base: &str, found: &str) -> Option<Ruling> {
    let Case { document, mention, .. } = case;
    let is_loaded = document.is(Purpose::Memory)
        && ["CLAUDE", "GEMINI"].iter().any(|name| paths::file_name(&document.path).starts_with(name));
    if mention.form != Form::Import || !is_loaded || base == document.folder() || case.disowned().is_some() {
        return None;
    }
    let new = paths::relative(document.folder(), found);
    let message =
        format!("The import of `{}` leads nowhere, since it counts from {}/", mention.text, document.folder());
    let mut fault = case.fault(Rule::DEAD_LINK, message, "no such file");
    (fault.advice, fault.fix) = (format!("Change it to `{new}`."), case.fix(&mention.text, &new, true));
    fault.caused_by = case.written().and_then(|written| written.commit);
    fault.proof.target = paths::join(document.folder(), &mention.text);
    Some(Ruling::faulty(Reason::LeadsNowhere, fault))
}

/// A link to a file that history never had.
fn leads_nowhere(case: Case, rule: Rule, path: &str, base: &str, target: &str) -> Fault {
    let (files, text) = (case.files, &*case.mention.text);
    let noun = if case.mention.form == Form::Import { "import of" } else { "link to" };
    let mut fault = case.fault(rule, format!("The {noun} `{text}` leads nowhere"), "no such file");
    let written = case.written();
    // The link may be as it was before its document moved.
    let moved = case.past.earlier_names().find_map(|(name, moment)| {
        let old = paths::join(paths::parent(name), path).filter(|_| written.is_some_and(|written| written < moment))?;
        Some((if files.has(&old) { old } else { files.later_names(&old).pop().filter(|new| files.has(new))? }, moment))
    });
    let from_root = || paths::join("", path).filter(|found| found.contains('/') && files.has(found));
    let certain =
        moved.as_ref().map(|(found, _)| found.clone()).or_else(|| in_other_case(case, target)).or_else(from_root);
    let is_certain = certain.is_some();
    let meant =
        certain.or_else(|| only_namesake(case, target)).and_then(|meant| Some((spell(case, base, &meant)?, meant)));
    fault.advice = match &meant {
        Some((new, _)) if is_certain => format!("Change it to `{new}`."),
        Some((new, meant)) => {
            format!("If it means `{meant}`, change it to `{new}`; otherwise add the file or remove the reference.")
        }
        None => format!("Add `{target}`, or correct or remove the reference."),
    };
    fault.fix = meant.and_then(|(new, _)| case.fix(text, &new, is_certain));
    fault.caused_by = moved.map(|(_, moment)| moment).or(written).and_then(|moment| moment.commit);
    fault.confidence = case.confidence(Support::Full, Support::None);
    fault.proof.target = Some(target.to_owned());
    fault
}

/// A path in the link's own style.
fn spell(case: Case, base: &str, new: &str) -> Option<String> {
    let Case { document, mention, .. } = case;
    // A skill is copied out of the project, so its links must count from its own folder.
    let is_in_skill =
        document.skill.is_some() && mention.form == Form::Link && !mention.text.starts_with(['/', '$', '{']);
    let (text, path) = (&*mention.text, paths::relative(if is_in_skill { document.folder() } else { base }, new));
    let rest = path_shape::split_root(text).1;
    let start =
        ["./", "/"].into_iter().find(|start| rest.starts_with(start) && !path.starts_with("../")).unwrap_or_default();
    let (variable, end) = (&text[..text.len() - rest.len()], if text.ends_with('/') { "/" } else { "" });
    let path = if case.mention.form == Form::Import { path_shape::in_code(&path)?.to_owned() } else { escaped(&path) };
    (!path.is_empty()).then(|| format!("{variable}{start}{path}{end}"))
}
