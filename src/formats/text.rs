//! Text as people's editors save it: from bytes to text, and edits of that text back to bytes.
//!
//! A file is UTF-8, or UTF-16 if its BOM says so. Any other byte is read as U+FFFD, and is kept when the file is edited.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use serde::{Deserialize, Serialize};

use super::Malformed;

/// For messages about a value that [`is_undecoded`].
pub const NOT_UTF8: &str = "holds bytes that are not UTF-8";

/// Any bytes as text, without a BOM. It suits a search, which can do no harm in a file that is not text.
pub fn decode_any(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// A file's text without its BOM, and with its own line ends.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Malformed> {
    let text = decode_any(bytes);
    match memchr::memchr(0, text.as_bytes()) {
        Some(at) => Err(Malformed::new(line_at(&text, at), "it is not text (it holds a NUL byte)")),
        None => Ok(text),
    }
}

/// A file's or a blob's text with every line end as `\n`, which is what parsers take.
pub fn from_bytes(bytes: &[u8]) -> Result<String, Malformed> {
    Ok(to_lf(&decode(bytes)?).into_owned())
}

/// Whether some of a value's bytes did not decode, so that it cannot be compared with anything.
pub fn is_undecoded(value: &str) -> bool {
    value.contains(char::REPLACEMENT_CHARACTER)
}

/// A range of the text that [`from_bytes`] gives, and what to put there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// The file's bytes with the edits made, and every other byte kept. The edits must be in order.
///
/// `None` if they overlap, or if a range is not one of the text.
pub fn apply_edits(bytes: &[u8], edits: &[Edit]) -> Option<Vec<u8>> {
    let content = decode(bytes).ok()?;
    // Where the LF text has the `\n` of each `\r\n`.
    let pairs: Vec<_> = content.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier).collect();
    let own = |offset: usize| offset + pairs.partition_point(|&at| at < offset);
    let end = line_end(&content);
    let own_edit = |edit: &Edit| (own(edit.range.start)..own(edit.range.end), edit.text.replace('\n', end));
    splice(bytes, &content, edits.iter().map(own_edit))
}

/// The bytes for a new version of what [`decode`] gave, in the file's encoding.
///
/// `None` if the new text adds or drops a character that stands for bytes that did not decode.
pub fn encode_like(bytes: &[u8], new: &str) -> Option<Vec<u8>> {
    let content = decode(bytes).ok()?;
    let [before, after] = [&*content, new].map(|text| text.split(char::REPLACEMENT_CHARACTER).collect::<Vec<_>>());
    let mut start = 0;
    let edits = before.iter().zip(&after).map(|(before, after)| {
        let range = start..start + before.len();
        start = range.end + char::REPLACEMENT_CHARACTER.len_utf8();
        (range, (*after).to_owned())
    });
    (before.len() == after.len()).then(|| splice(bytes, &content, edits))?
}

/// Replaces ranges of `content`, which is what `bytes` decode to.
fn splice(bytes: &[u8], content: &str, edits: impl Iterator<Item = (Range<usize>, String)>) -> Option<Vec<u8>> {
    let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let (mut edited, mut rest, mut done) = (bytes[..bom].to_vec(), &bytes[bom..], 0);
    for (range, text) in edits {
        edited.extend(take(&mut rest, content.get(done..range.start)?, encoding));
        take(&mut rest, content.get(range.clone())?, encoding);
        done = range.end;
        match encoding {
            _ if encoding == UTF_8 => edited.extend(text.as_bytes()),
            _ if encoding == UTF_16BE => edited.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            _ => edited.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        }
    }
    edited.extend(rest);
    Some(edited)
}

/// Splits off the bytes that were decoded to `text`.
fn take<'b>(bytes: &mut &'b [u8], text: &str, encoding: &Encoding) -> &'b [u8] {
    let length = text.chars().fold(0, |at, character| {
        let damage = || {
            let chunk = bytes.get(at..bytes.len().min(at + 4))?.utf8_chunks().next()?;
            chunk.valid().is_empty().then(|| chunk.invalid().len())
        };
        at + match character {
            _ if encoding != UTF_8 => character.len_utf16() * 2,
            char::REPLACEMENT_CHARACTER => damage().unwrap_or(character.len_utf8()),
            _ => character.len_utf8(),
        }
    });
    let (taken, rest) = bytes.split_at(length.min(bytes.len()));
    *bytes = rest;
    taken
}

pub fn to_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// The line end that a text uses, judged by its first.
pub fn line_end(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// The line that holds a byte offset. For many offsets in one text, use [`LineIndex`].
pub fn line_at(text: &str, offset: usize) -> u32 {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() as u32 + 1
}

/// Turns byte offsets into line numbers.
#[derive(Serialize, Deserialize)]
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    /// Where a line starts.
    pub fn start(&self, line: u32) -> usize {
        (line as usize).checked_sub(2).and_then(|before| self.0.get(before)).map_or(0, |end| end + 1)
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.0.partition_point(|&end| end < offset) as u32 + 1
    }
}

/// Text made safe for one line of a terminal: control and direction characters are spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    let hostile = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(hostile) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        if hostile(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn an_edit_keeps_every_other_byte_in_each_encoding() {
        let forms: [fn(&str) -> Vec<u8>; 4] = [
            |text| text.into(),
            |text| format!("\u{feff}{text}").into(),
            |text| utf16(text, u16::to_le_bytes),
            |text| utf16(text, u16::to_be_bytes),
        ];
        for form in forms {
            let bytes = form("é🙂\r\nold\r\n\u{fffd}\rold\n");
            let text = from_bytes(&bytes).unwrap();
            assert_eq!(text, "é🙂\nold\n\u{fffd}\nold\n");
            let edits: Vec<_> =
                text.match_indices("old").map(|(at, _)| Edit { range: at..at + 3, text: "ñ\nx".into() }).collect();
            assert_eq!(apply_edits(&bytes, &edits).unwrap(), form("é🙂\r\nñ\r\nx\r\n\u{fffd}\rñ\r\nx\n"));
        }
    }

    #[test]
    fn bytes_that_do_not_decode_are_marked_and_kept() {
        let bytes = b"caf\xE9 \xF0\x9F old \xFF\xE2\x82";
        let text = from_bytes(bytes).unwrap();
        assert_eq!(text, "caf\u{fffd} \u{fffd} old \u{fffd}\u{fffd}");
        let (at, edited) = (text.find("old").unwrap(), b"caf\xE9 \xF0\x9F newer \xFF\xE2\x82");
        assert_eq!(apply_edits(bytes, &[Edit { range: at..at + 3, text: "newer".into() }]).unwrap(), edited);
        assert_eq!(encode_like(bytes, &text.replace("old", "newer")).unwrap(), edited);
        assert_eq!(encode_like(bytes, "café"), None);
        assert_eq!(from_bytes(b"a\nb\0").unwrap_err().line, 2);
    }

    #[test]
    fn edits_that_overlap_or_split_a_character_are_refused() {
        let edit = |range| Edit { range, text: String::new() };
        assert_eq!(apply_edits(b"abc", &[edit(0..2), edit(1..3)]), None);
        assert_eq!(apply_edits("é".as_bytes(), &[edit(0..1)]), None);
        assert_eq!(apply_edits(b"abc", &[edit(2..4)]), None);
    }

    #[test]
    fn escapes_never_reach_a_terminal() {
        assert_eq!(printable("\x1b[31m\u{9b}a\n\u{202e}"), r"\u{1b}[31m\u{9b}a\n\u{202e}");
    }
}
