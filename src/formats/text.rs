//! Text as people's editors save it: any of the usual encodings and line ends, and back again byte for byte.

use std::borrow::Cow;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::Malformed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
    Windows1252,
    /// Unicode with damaged bytes. It can be read, but writing it back would change them.
    Damaged,
}

#[derive(Clone, Debug)]
pub struct Text {
    /// Without the BOM, and with the file's own line ends.
    pub content: String,
    pub encoding: Encoding,
}

impl Text {
    pub fn decode(mut bytes: Vec<u8>) -> Result<Self, Malformed> {
        let utf16 = |decoder: &'static encoding_rs::Encoding, encoding| {
            let (content, damaged) = decoder.decode_without_bom_handling(&bytes[2..]);
            Self { content: content.into_owned(), encoding: if damaged { Encoding::Damaged } else { encoding } }
        };
        let text = match bytes[..] {
            [0xFF, 0xFE, ..] => utf16(UTF_16LE, Encoding::Utf16Le),
            [0xFE, 0xFF, ..] => utf16(UTF_16BE, Encoding::Utf16Be),
            [0xEF, 0xBB, 0xBF, ..] => {
                bytes.drain(..3);
                Self::eight_bit(bytes, Encoding::Utf8Bom)
            }
            _ => Self::eight_bit(bytes, Encoding::Utf8),
        };
        match memchr::memchr(0, text.content.as_bytes()) {
            Some(at) => Err(Malformed::new(line_at(&text.content, at), "it is not text (it holds a NUL byte)")),
            None => Ok(text),
        }
    }

    fn eight_bit(bytes: Vec<u8>, encoding: Encoding) -> Self {
        let bytes = match String::from_utf8(bytes) {
            Ok(content) => return Self { content, encoding },
            Err(error) => error.into_bytes(),
        };
        if encoding == Encoding::Utf8 && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) {
            let content = WINDOWS_1252.decode_without_bom_handling(&bytes).0.into_owned();
            return Self { content, encoding: Encoding::Windows1252 };
        }
        Self { content: String::from_utf8_lossy(&bytes).into_owned(), encoding: Encoding::Damaged }
    }

    /// The file's bytes, or `None` if its encoding cannot hold the content.
    pub fn encode(&self) -> Option<Vec<u8>> {
        let units = || std::iter::once(0xFEFF).chain(self.content.encode_utf16());
        match self.encoding {
            Encoding::Utf8 => Some(self.content.clone().into_bytes()),
            Encoding::Utf8Bom => Some(format!("\u{feff}{}", self.content).into_bytes()),
            Encoding::Utf16Le => Some(units().flat_map(u16::to_le_bytes).collect()),
            Encoding::Utf16Be => Some(units().flat_map(u16::to_be_bytes).collect()),
            Encoding::Windows1252 => {
                let (bytes, _, lossy) = WINDOWS_1252.encode(&self.content);
                (!lossy).then(|| bytes.into_owned())
            }
            Encoding::Damaged => None,
        }
    }

    /// The content with every line end as `\n`, which is what parsers take.
    pub fn into_lf(self) -> String {
        match to_lf(&self.content) {
            Cow::Borrowed(_) => self.content,
            Cow::Owned(converted) => converted,
        }
    }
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
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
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

    #[test]
    fn every_encoding_reads_alike_and_writes_back_its_own_bytes() {
        let files: [&[u8]; 5] = [
            b"\xC3\xA9\r\n",
            b"\xEF\xBB\xBF\xC3\xA9\r\n",
            b"\xFF\xFE\xE9\0\r\0\n\0",
            b"\xFE\xFF\0\xE9\0\r\0\n",
            b"\xE9\r\n",
        ];
        for bytes in files {
            let text = Text::decode(bytes.to_vec()).unwrap();
            assert_eq!(text.encode().unwrap(), bytes);
            assert_eq!(text.into_lf(), "\u{e9}\n");
        }
    }

    #[test]
    fn damaged_text_is_read_but_never_written() {
        let text = Text::decode(b"\xC3\xA9 \xFF".to_vec()).unwrap();
        assert_eq!((text.content.as_str(), text.encode()), ("\u{e9} \u{fffd}", None));
        assert_eq!(Text::decode(b"a\nb\0".to_vec()).unwrap_err().line, 2);
    }

    #[test]
    fn escapes_never_reach_a_terminal() {
        assert_eq!(printable("\x1b[31m\u{9b}a\n\u{202e}"), r"\u{1b}[31m\u{9b}a\n\u{202e}");
    }
}
