//! Anchors: a heading that a link names, as in `guide.md#install`, or a line, as in `a.py:80` and `a.py#L80`.

mod heading;
mod line;

use super::link::{self, Destination, decoded};
use super::{Kind, path, self_url};
use crate::formats::forge_url::FileUrl;
use crate::formats::layout;
use crate::mentions::extract::{Form, Found, Piece, path_shape};
use crate::mentions::facts::Case;
use crate::mentions::reason::Reason;
use crate::mentions::ruling::Ruling;
use crate::model::{MentionKind, Rule};

pub const KIND: Kind = Kind { name: MentionKind::Anchor, find, rule: |_, _| Rule::DEAD_ANCHOR, judge };

fn find(piece: Piece, found: &mut Found) {
    match piece {
        Piece::Link(target, form) => {
            let has_place = target.split_once('#').is_some_and(|(_, fragment)| !fragment.is_empty())
                || line::split(target).is_some();
            match Destination::of(target) {
                // `?tab=MIT-1-ov-file#…` is a tab of the forge's page.
                Destination::Url(url) if has_place && !url.contains("?tab=") && FileUrl::parse(url).is_some() => {
                    _ = found.add(MentionKind::Anchor, Form::Url, target)
                }
                Destination::Path(_) if has_place => _ = found.add(MentionKind::Anchor, form, target),
                _ => {}
            }
        }
        Piece::Code(code) => find_line(code, Form::Code, found),
        Piece::Prose(prose) => {
            path_shape::words_with(prose, [b':', b':']).for_each(|word| find_line(word, Form::Prose, found))
        }
        _ => {}
    }
}

fn find_line(word: &str, form: Form, found: &mut Found) {
    if line::split(word).is_some_and(|(path, _)| path_shape::in_code(path) == Some(path)) {
        found.add(MentionKind::Anchor, form, word);
    }
}

fn judge(case: Case) -> Ruling {
    let (text, form) = (&*case.mention.text, case.mention.form);
    let line = line::split(text);
    let (address, fragment) = text.split_once('#').unwrap_or((line.map_or(text, |(path, _)| path), ""));
    let address = address.split('?').next().unwrap_or_default();
    let file = match form {
        Form::Url => match self_url::target(case, address) {
            Ok((target, _)) => Some(target).filter(|target| case.files.has(target)),
            Err(reason) => return reason.into(),
        },
        Form::Code | Form::Prose => path::resolve(case, address),
        // A site's home page is seldom the project's README.
        _ if address == "/" && case.document.site.is_some() => None,
        _ if address.is_empty() => Some(case.document.path.to_string()),
        _ => link::resolve(case, &decoded(address)),
    };
    // A forge shows a folder's README under its files.
    let readme = |folder: &str| {
        Some(crate::formats::paths::child(folder, "README.md")).filter(|readme| case.files.has_file(readme))
    };
    match (
        file.and_then(|file| if case.files.has_file(&file) || address.is_empty() { Some(file) } else { readme(&file) }),
        line,
    ) {
        (Some(file), Some((_, line))) => line::judge(case, &file, line),
        (Some(file), None) if layout::is_markdown(&file) => heading::judge(case, &file, fragment),
        _ => Reason::PageUnknown.into(),
    }
}
