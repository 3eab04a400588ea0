//! Extraction: text in, mentions out, each with its range and the text around it.
//!
//! The readers here cut a document into pieces: links, code spans, runs of prose, shell commands. Each kind of mention
//! looks at the pieces and says what it sees in them.

mod cues;
mod diagram;
mod fence;
mod found;
mod html;
mod languages;
mod listings;
mod log_marks;
mod markdown;
mod mention;
mod opening;
mod page;
pub mod path_shape;
mod samples;
mod scope;
mod settings;
mod shell;
mod titles;
mod usage;
mod wording;

pub use self::found::{Finder, Found, Piece, Reading};
pub use self::mention::{Form, Mention, SessionKey, Stance};
pub use self::opening::Notice;
pub use self::page::Page;
pub use self::shell::Command;
pub use self::wording::Sentence;
use self::{found::MAX_MENTIONS, mention::Place};
use crate::formats::{Malformed, session_config};
use crate::model::MentionKind;

/// No real document comes near this size.
const MAX_BYTES: usize = 8 << 20;

/// Reads Markdown or MDX.
pub fn markdown(text: String, reading: Reading) -> Result<Page, Malformed> {
    read(text, reading, |found| {
        let headings = markdown::read(found);
        if reading.has_session_config {
            read_session_config(found);
        }
        Ok(headings)
    })
}

/// Reads the JSON in which an agent tool keeps its hooks or MCP servers.
pub fn settings(text: String, reading: Reading) -> Result<Page, Malformed> {
    read(text, reading, |found| settings::read(found).map(|()| Vec::new()))
}

fn read(
    text: String,
    reading: Reading,
    reader: impl FnOnce(&mut Found) -> Result<Vec<page::Heading>, Malformed>,
) -> Result<Page, Malformed> {
    if text.len() > MAX_BYTES {
        return Err(Malformed::new(1, format!("it is over the limit of {} MiB for a document", MAX_BYTES >> 20)));
    }
    let mut found = Found::new(&text, reading);
    let headings = reader(&mut found)?;
    let Found { mut mentions, listings, lines, .. } = found;
    if let Some(extra) = mentions.get(MAX_MENTIONS) {
        return Err(Malformed::new(
            extra.line,
            format!("it is over the limit of {MAX_MENTIONS} mentions for a document"),
        ));
    }
    mentions.sort_by_key(|mention| mention.span.start);
    mentions.shrink_to_fit();
    Ok(Page::new(text, lines, mentions, headings, listings))
}

/// The files that Session Config names. They take the place of what was read there as prose.
fn read_session_config(found: &mut Found) {
    let is_there = found.text.contains("ssot") || found.text.contains("pencil") || found.text.contains("SSOT");
    let Some(config) = is_there.then(|| session_config::parse(found.text)).flatten() else { return };
    let pencil = config.pencil.iter().map(|item| (SessionKey::Pencil, item));
    for (key, item) in pencil.chain(config.ssot_files.iter().map(|item| (SessionKey::SsotFiles, item))) {
        found
            .mentions
            .retain(|other| (other.kind, other.line, &*other.text) != (MentionKind::Path, item.line, &item.text));
        let line = samples::line_spans(found.text, found.lines.start(item.line)..found.text.len()).next();
        let place = Place { span: line.unwrap_or_default().into(), ..Place::default() };
        found.offer(Piece::Path(&item.text, Form::Configured(key)), Place { block: place.span, ..place });
    }
}
