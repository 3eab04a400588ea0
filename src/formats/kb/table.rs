//! Pipe tables whose cells know their bytes, so that one cell can be rewritten and nothing else.
//!
//! A CommonMark table would end at a blank line, and would drop or shift the cells of an uneven row without a word.

use std::ops::Range;
use std::rc::Rc;

use super::dates::leading_day;
use crate::formats::markdown::{self, Role};
use crate::formats::{Malformed, text};

pub struct Row<'a> {
    pub line: u32,
    text: &'a str,
    columns: Rc<[String]>,
    cells: Vec<Range<usize>>,
}

impl<'a> Row<'a> {
    /// Where the cell under a header is in the file, padding included.
    pub fn span(&self, column: &str) -> Option<Range<usize>> {
        let at = self.columns.iter().position(|name| name.chars().eq(letters(column)))?;
        self.cells.get(at).cloned()
    }

    /// Whether a cell ends a row that already lacks one, with no pipe after it. Blank, it would be lost too.
    pub fn hangs_on(&self, cell: &Range<usize>) -> bool {
        self.cells.len() < self.columns.len()
            && self.cells.last() == Some(cell)
            && !self.text[cell.end..].starts_with('|')
    }

    /// The cell as written; empty if there is no such column.
    pub fn raw(&self, column: &str) -> &'a str {
        self.span(column).map_or("", |span| self.text[span].trim())
    }

    /// The cell without its backticks, bold marks or comment.
    pub fn value(&self, column: &str) -> &'a str {
        self.raw(column)
            .split("<!--")
            .next()
            .unwrap_or_default()
            .trim_matches(|c: char| c.is_whitespace() || "`*".contains(c))
    }
}

/// Headers match on their letters alone.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase())
}

/// The rows of every table that has the `required` columns. `text` may have any line ends.
pub fn rows<'a>(text: &'a str, required: &[&str]) -> Result<Vec<Row<'a>>, Malformed> {
    let lines = piped_lines(text);
    let (mut rows, mut header, mut found) = (Vec::new(), None::<Header>, false);
    for (at, (number, span)) in lines.iter().enumerate() {
        let line = &text[span.clone()];
        let next = lines.get(at + 1).map_or("", |(_, span)| &text[span.clone()]);
        // A rule or a row of dashes in mid-table does not make a header of the row above it.
        let starts_table = is_delimiter(next) && at.checked_sub(1).is_none_or(|above| lines[above].0 + 1 < *number);
        if is_delimiter(line) || line.chars().all(|c| c == '|' || c.is_whitespace()) {
            continue;
        }
        let names: Vec<String> =
            split(text, span, false).into_iter().map(|cell| letters(&text[cell]).collect()).collect();
        let has = |column: &&&str| names.iter().any(|name| name.chars().eq(letters(column)));
        if required.iter().filter(has).count() == required.len() {
            header = Some(Header {
                columns: names.into(),
                opens: line.trim_start().starts_with('|'),
                closes: line.trim_end().ends_with('|'),
            });
            found = true;
        } else if starts_table {
            header = None;
        } else if let Some(header) = &header {
            rows.extend(header.row(text, *number, span, required)?);
        }
    }
    let is_table = |(_, span): &&(u32, Range<usize>)| {
        text[span.clone()].trim_start().starts_with('|') || is_delimiter(&text[span.clone()])
    };
    match lines.iter().find(is_table) {
        Some((line, _)) if !found => {
            Err(Malformed::new(*line, format!("the table's header must name the columns `{}`", required.join("`, `"))))
        }
        _ => Ok(rows),
    }
}

struct Header {
    columns: Rc<[String]>,
    /// Whether it is written with the outer pipes.
    opens: bool,
    closes: bool,
}

impl Header {
    /// `None` for a sentence that merely holds a pipe.
    fn row<'a>(
        &self,
        text: &'a str,
        line: u32,
        span: &Range<usize>,
        required: &[&str],
    ) -> Result<Option<Row<'a>>, Malformed> {
        let width = self.columns.len();
        let fits =
            |cells: &[Range<usize>]| cells.get(width).is_none_or(|cell| text[cell.clone()].trim().starts_with("<!--"));
        let mut cells = split(text, span, false);
        if !fits(&cells) {
            cells = split(text, span, true);
        }
        if cells.len() + 1 == width && !self.closes {
            let end = span.start + text[span.clone()].trim_end().len();
            cells.extend(text[..end].ends_with('|').then_some(end..span.end));
        }
        let row = Row { line, text, columns: self.columns.clone(), cells };
        // People leave an empty last cell out. A date in the cell before it means that an earlier one is missing.
        let ends_early = row.cells.len() + 1 == width
            && row.cells.last().is_some_and(|cell| leading_day(text[cell.clone()].trim()).is_none());
        if fits(&row.cells)
            && (row.cells.len() >= width || ends_early)
            && required.iter().all(|column| row.span(column).is_some())
        {
            return Ok(Some(row));
        }
        if !text[span.clone()].trim_start().starts_with('|') && (self.opens || row.cells.len() * 2 <= width) {
            return Ok(None);
        }
        Err(Malformed::new(line, format!("this row has {} cells, and its header {width}", row.cells.len())))
    }
}

/// The number and the bytes of each line that holds a pipe, outside fences and comments.
fn piped_lines(text: &str) -> Vec<(u32, Range<usize>)> {
    let lf = text::to_lf(text);
    let (mut lines, mut start, mut fenced) = (Vec::new(), 0, false);
    for line in markdown::lines(&lf) {
        let end = text[start..].find(['\r', '\n']).map_or(text.len(), |at| start + at);
        let bare = line.text.trim_start();
        fenced = line.role == Role::Code && (fenced || line.fence().is_some());
        if !fenced && line.role != Role::Comment && bare.contains('|') && !bare.starts_with(['#', '>']) {
            lines.push((line.number, start..end));
        }
        start = (end + if text[end..].starts_with("\r\n") { 2 } else { 1 }).min(text.len());
    }
    lines
}

fn is_delimiter(line: &str) -> bool {
    line.contains('-') && line.chars().all(|c| "|-:+".contains(c) || c.is_whitespace())
}

/// A line's cells. With `spare_code`, a pipe between backticks does not end one.
fn split(text: &str, line: &Range<usize>, spare_code: bool) -> Vec<Range<usize>> {
    let (mut cells, mut start, mut escaped, mut in_code) = (Vec::new(), line.start, false, false);
    for (at, byte) in line.clone().zip(text[line.clone()].bytes()) {
        in_code ^= spare_code && byte == b'`';
        if byte == b'|' && !escaped && !in_code {
            if start > line.start || !text[start..at].trim().is_empty() {
                cells.push(start..at);
            }
            start = at + 1;
        }
        escaped = byte == b'\\';
    }
    if !text[start..line.end].trim().is_empty() {
        cells.push(start..line.end);
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(&str, &str)>, u32> {
        let rows = rows(text, &["short-name", "locator"]).map_err(|bad| bad.line)?;
        Ok(rows.iter().map(|row| (row.value("short-name"), row.value("locator"))).collect())
    }

    #[test]
    fn tables_as_people_write_them() {
        for text in [
            "| short-name | locator | dated |\n|---|---|---|\n| A | `b` | |\n",
            "| short-name | locator |\n|-|-|\n| A | b |\n| - | - |",
            "Locator | **Short Name**\r:-- | --:\rb | `A`",
            "| Key | Meaning |\n|-|-|\n| x | y |\n\n| SHORT_NAME | locator |\n\n|-|-|\n\n| | |\n| A | b | <!-- c -->\nEither | or | both.",
            "```\n| short-name | locator |\n| no | no |\n```\n| short-name | why | locator | dated |\n| A | `x|y` \\| z | b | |\n<!-- | no | -->",
        ] {
            assert_eq!(read(text), Ok(vec![("A", "b")]), "{text}");
        }
        assert_eq!(read("# Map\n\nNothing yet."), Ok(vec![]));
    }

    #[test]
    fn a_row_whose_cells_would_shift_is_named() {
        let header = "| short-name | locator | why | dated |\n|-|-|-|-|\n";
        for row in ["| A | b | x | y | 2026-05-01 |", "| A | x | 2026-05-01 |", "| A |"] {
            assert_eq!(read(&format!("{header}{row}")), Err(3), "{row}");
        }
        assert_eq!(read("\n| name | locator |\n|-|-|\n| A | b |"), Err(2));
    }
}
