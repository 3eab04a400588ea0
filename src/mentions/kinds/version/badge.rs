//! Badges with a version written into their address, such as `https://img.shields.io/badge/python-3.10%2B-blue`.

use super::statement::{self, Subject};
use crate::formats::manifest::{Toolchain, Version};
use crate::formats::paths;
use crate::mentions::extract::{Form, Found};
use crate::mentions::facts::Case;
use crate::mentions::kinds::link::decoded;
use crate::mentions::ruling::Fix;
use crate::model::MentionKind;

const START: &str = "https://img.shields.io/badge/";

pub fn find(url: &str, found: &mut Found) {
    let content = url.strip_prefix(START).and_then(|rest| rest.split(['?', '#']).next());
    if let Some(content) = content.filter(|content| read(content).is_some()) {
        found.add(MentionKind::Version, Form::Url, content);
    }
}

/// The toolchain that a badge names, or none for the project itself, and its version. The content is
/// `label-message-colour`, in which `--` is a dash and `_` a space.
fn read(content: &str) -> Option<(Option<Toolchain>, Version)> {
    let content = decoded(content);
    let (label, message) = content.rsplit_once('-')?.0.split_once('-')?;
    let version = Version::parse(message.replace("--", "-").trim_start_matches(['>', '=', '≥', '^', ' ', '_', 'v']))?;
    let is_own = ["version", "release"].iter().any(|own| own.eq_ignore_ascii_case(label));
    (statement::toolchain(label).map(Some).or(is_own.then_some(None))).map(|toolchain| (toolchain, version))
}

/// A badge that names no toolchain is about the package that holds its page.
pub fn parse(case: Case<'_>) -> Option<(Subject<'_>, Version)> {
    let (toolchain, version) = read(&case.mention.text)?;
    let own_in = |folder| {
        let beside = case
            .manifests
            .all()
            .filter(|present| paths::parent(present.path.trim_end_matches("/plugin.json")) == folder);
        let mut versioned =
            beside.filter_map(|present| present.manifest().filter(|manifest| manifest.version.is_some()));
        Some(Subject::Package { name: versioned.find_map(|manifest| manifest.name.as_deref())?, is_pinned: true })
    };
    Some((
        toolchain.map(Subject::Toolchain).or_else(|| paths::ancestors(&case.document.path).find_map(own_in))?,
        version,
    ))
}

/// The colour may have the same digits as the version, so it is left out of the search.
pub fn fix(case: Case, old: &Version, new: &str, is_certain: bool) -> Option<Fix> {
    let (start, _) = case.mention.text.rsplit_once('-')?;
    let (old, new) = (old.to_string().replace('-', "--"), new.replace('-', "--"));
    let (before, after) = start.rsplit_once(&old)?;
    case.fix(start, &format!("{before}{new}{after}"), is_certain)
}
