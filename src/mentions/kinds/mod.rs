//! One module for each kind of mention: what it looks like, how it is resolved now, what history says, and its fix.
//!
//! A new kind is a module with a `KIND`, a line in [`KINDS`], and a fixture.

mod anchor;
mod command;
mod context;
mod copied;
mod link;
mod moved_out;
mod name;
mod package;
mod path;
mod provenance;
mod removal;
mod self_url;
mod setting;
mod symbol;
#[cfg(test)]
mod tests;
mod version;
mod work_note;

pub use self::provenance::is_fetched;
pub use self::work_note::Size;
use super::document::Document;
use super::extract::{Finder, Mention};
use super::facts::Case;
use super::reason::Reason;
use super::ruling::Ruling;
use crate::formats::text;
use crate::model::{MentionKind, Rule};

struct Kind {
    name: MentionKind,
    find: Finder,
    /// The rule that reports a mention, as far as the document and the mention's form tell.
    rule: fn(&Document, &Mention) -> Rule,
    judge: fn(Case) -> Ruling,
}

const KINDS: [Kind; 9] = [
    path::KIND,
    link::KIND,
    anchor::KIND,
    self_url::KIND,
    command::KIND,
    package::KIND,
    symbol::KIND,
    setting::KIND,
    version::KIND,
];

pub fn finders() -> [Finder; KINDS.len()] {
    KINDS.map(|kind| kind.find)
}

fn kind_of(mention: &Mention) -> &'static Kind {
    KINDS.iter().find(|kind| kind.name == mention.kind).unwrap_or(&KINDS[0])
}

pub fn judge(case: Case) -> Ruling {
    let (kind, mention) = (kind_of(case.mention), case.mention);
    let rule = (kind.rule)(case.document, mention);
    if case.page.is_switched_off(mention) {
        return Reason::IgnoreComment.into();
    }
    if case.scene.rules_off.contains(&rule) {
        return Reason::RuleOff.into();
    }
    if text::is_undecoded(&mention.text) {
        let cause = format!("{}:{} {}; save it as UTF-8", case.document.path, mention.line, text::NOT_UTF8);
        return case.left(rule, Reason::UndecodedBytes, cause);
    }
    match (kind.judge)(case) {
        ruling if ruling.fault.as_ref().is_some_and(|fault| case.scene.rules_off.contains(&fault.rule)) => {
            Reason::RuleOff.into()
        }
        ruling => provenance::weigh(case, ruling),
    }
}
