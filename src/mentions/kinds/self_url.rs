//! Addresses of this repository's own files on its forge, such as `https://github.com/acme/app/blob/main/install.sh`.
//!
//! On the default branch they are links like any other, and are checked with no request.

use super::Kind;
use super::link::{Destination, decoded, escaped};
use super::removal::Removal;
use crate::formats::forge_url::FileUrl;
use crate::formats::paths;
use crate::mentions::document::Purpose;
use crate::mentions::extract::{Form, Found, Piece, Stance, path_shape};
use crate::mentions::facts::Case;
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Ruling, Support};
use crate::model::{MentionKind, Rule};

pub const KIND: Kind = Kind { name: MentionKind::SelfUrl, find, rule: |_, _| Rule::DEAD_LINK, judge };

const VETOES: filters!((Case, &str)) = &[
    (Reason::Placeholder, |(case, target)| !case.files.is_lost(target) && path_shape::is_placeholder(target)),
    (Reason::GitIgnored, |(case, target)| !case.files.is_lost(target) && case.files.is_ignored(target, false)),
    // MDX shows no reader its comments.
    (Reason::InComment, |(case, _)| case.page.around(case.mention, 200).0.trim_start().starts_with("{/*")),
    (Reason::OutOfSight, |(case, target)| case.files.is_out_of_sight(target)),
];

fn find(piece: Piece, found: &mut Found) {
    match piece {
        Piece::Link(text, _) | Piece::Prose(text) => urls(text, Form::Url, found),
        Piece::Sample(code) => urls(code, Form::Sample, found),
        Piece::Code(code) if !code.contains(' ') => urls(code, Form::Code, found),
        Piece::Command(command) => {
            command.prefix.iter().chain(command.words).for_each(|word| urls(word, Form::Code, found))
        }
        _ => {}
    }
}

fn urls(text: &str, form: Form, found: &mut Found) {
    for at in memchr::memchr_iter(b':', text.as_bytes()).filter(|&at| text[at..].starts_with("://")) {
        let Some(scheme) = ["https", "http"].into_iter().find(|scheme| text[..at].ends_with(scheme)) else { continue };
        let mut url = text[at - scheme.len()..]
            .split(|c: char| c.is_whitespace() || "\"'`>|?;".contains(c))
            .next()
            .unwrap_or_default();
        // It may be a value in the query of another address.
        url = if text[..at - scheme.len()].ends_with('=') { url.split('&').next().unwrap_or(url) } else { url };
        // A bracket ends it, unless it is one of a pair in a folder's name.
        url = if url.contains('(') { url } else { url.split(')').next().unwrap_or(url) };
        if let Destination::Url(url) = Destination::of(url.trim_end_matches([',', ':', '!', '\\']))
            && FileUrl::parse(url).is_some()
        {
            found.add(MentionKind::SelfUrl, form, if url.ends_with("...") { url } else { url.trim_end_matches('.') });
        }
    }
}

/// The project path that an address names, with the part of the address that spells it.
pub fn target<'u>(case: Case, url: &'u str) -> Result<(String, &'u str), Reason> {
    let is_ours = |file: &FileUrl, remote: &crate::formats::remote_url::RemoteUrl| {
        remote.host.as_ref().is_some_and(|host| host.eq_ignore_ascii_case(file.host))
            && remote.path.eq_ignore_ascii_case(file.repository)
    };
    let (file, (_, branch)) = FileUrl::parse(url)
        .zip(case.scene.remote)
        .filter(|(file, (remote, _))| is_ours(file, remote))
        .ok_or(Reason::OutsideUrl)?;
    let written = [branch.0.as_str(), "HEAD"]
        .into_iter()
        .find_map(|name| paths::below(name, file.revision_and_path))
        .ok_or(Reason::OtherRevision)?;
    let prefix = case.scene.snapshot.repo().map_or("", |repo| repo.prefix());
    let path = paths::join("", &decoded(written)).and_then(|path| paths::below(prefix, &path).map(str::to_owned));
    Ok((path.ok_or(Reason::LeavesProject)?, written))
}

fn judge(case: Case) -> Ruling {
    let (files, url) = (case.files, &*case.mention.text);
    let (target, written) = match target(case, url) {
        Ok(found) => found,
        Err(reason) => return reason.into(),
    };
    if target.is_empty() || files.has(&target) {
        return Ruling::at(Reason::Exists, &target);
    }
    if let Some(reason) = first(VETOES, &(case, &target)) {
        return reason.into();
    }
    if files.is_lost(&target) {
        let (start, end) = (&url[..url.len() - written.len()], if written.ends_with('/') { "/" } else { "" });
        let prefix = case.scene.snapshot.repo().map_or("", |repo| repo.prefix());
        let spell = |new: &str| Some(format!("{start}{}{end}", escaped(&paths::child(prefix, new))));
        // A prompt shows the form of an address, or of an answer.
        let is_shown = case.document.is(Purpose::Routine) && case.stance() == Stance::Illustrative;
        return Ruling::faulty(
            if is_shown { Reason::InExample } else { Reason::Removed },
            Removal::of(case, &target, &[&target]).fault(case, Rule::DEAD_LINK, spell),
        );
    }
    let mut fault =
        case.fault(Rule::DEAD_LINK, format!("The address leads to `{target}`, which does not exist"), "no such file");
    fault.advice = format!("Add `{target}`, or correct or remove the link.");
    fault.confidence = case.confidence(Support::Full, Support::None);
    fault.caused_by = case.written().and_then(|written| written.commit);
    fault.proof.target = Some(target);
    // In a sample or in quotes, an address that never worked is often made up, or is only the name of a schema.
    let is_quoted = case.page.around(case.mention, 2).0.strip_suffix('"').is_some_and(|lead| !lead.ends_with('='));
    let is_shown = case.mention.form == Form::Sample || (case.mention.form == Form::Url && is_quoted);
    Ruling::faulty(if is_shown { Reason::InExample } else { Reason::LeadsNowhere }, fault)
}
