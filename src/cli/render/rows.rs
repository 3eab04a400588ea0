//! A query's rows in five formats. All but the table are streamed.

use std::borrow::Cow;
use std::io::{IsTerminal, Write};

use unicode_width::UnicodeWidthStr;

use crate::cli::terminal::{BOLD, Out, write_json};
use crate::formats::escape;
use crate::formats::text::printable;
use crate::model::{Result, count};
use crate::store::{Cell, RowSink};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RowFormat {
    #[default]
    #[value(alias = "text")]
    Table,
    Json,
    Jsonl,
    Csv,
    Md,
}

/// With `raw`, CSV cells are left exactly as they are stored.
pub fn sink(out: &mut Out, format: RowFormat, raw: bool) -> Box<dyn RowSink + '_> {
    match format {
        RowFormat::Table => Box::new(Table { out, rows: Vec::new(), numeric: Vec::new() }),
        RowFormat::Json | RowFormat::Jsonl => {
            Box::new(Json { out, keys: Vec::new(), as_array: format == RowFormat::Json, any: false })
        }
        RowFormat::Csv => {
            Box::new(Csv { writer: csv::Writer::from_writer(out), raw, to_terminal: std::io::stdout().is_terminal() })
        }
        RowFormat::Md => Box::new(Markdown(out)),
    }
}

/// Prints rows of text that come from elsewhere than the store.
pub fn print_text<const N: usize>(
    out: &mut Out,
    format: RowFormat,
    names: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    let mut sink = sink(out, format, false);
    sink.columns(&names)?;
    for row in rows {
        sink.row(&row.each_ref().map(|text| Cell::Text(text.as_bytes())))?;
    }
    sink.finish()
}

fn text<'c>(cell: &Cell<'c>) -> Cow<'c, str> {
    match *cell {
        Cell::Null => "".into(),
        Cell::Integer(number) => number.to_string().into(),
        Cell::Real(number) => format!("{number:?}").into(),
        Cell::Text(bytes) => String::from_utf8_lossy(bytes),
        Cell::Blob(bytes) => hex::encode(bytes).into(),
    }
}

struct Table<'o> {
    out: &'o mut Out,
    /// The header comes first.
    rows: Vec<Vec<String>>,
    numeric: Vec<bool>,
}

impl RowSink for Table<'_> {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.rows.push(names.iter().map(|name| printable(name).into_owned()).collect());
        self.numeric = vec![true; names.len()];
        Ok(())
    }

    fn row(&mut self, cells: &[Cell]) -> Result<()> {
        self.numeric
            .iter_mut()
            .zip(cells)
            .for_each(|(numeric, cell)| *numeric &= !matches!(cell, Cell::Text(_) | Cell::Blob(_)));
        self.rows.push(cells.iter().map(|cell| printable(&text(cell)).into_owned()).collect());
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        // One very long cell must not pad every other row to its width.
        let widths: Vec<_> = (0..self.numeric.len())
            .map(|at| self.rows.iter().map(|row| row[at].width()).max().unwrap_or(0).min(120))
            .collect();
        let line = |row: &[String]| {
            let cells = row.iter().zip(&widths).zip(&self.numeric).map(|((cell, width), numeric)| {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                if *numeric { padding + cell } else { cell.clone() + &padding }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        let Some((header, rows)) = self.rows.split_first() else { return Ok(()) };
        let header = self.out.paint.with(BOLD, line(header));
        writeln!(self.out, "{header}\n{}", line(&widths.iter().map(|width| "-".repeat(*width)).collect::<Vec<_>>()))?;
        rows.iter().try_for_each(|row| writeln!(self.out, "{}", line(row)))?;
        Ok(writeln!(self.out, "({})", count(rows.len(), "row"))?)
    }
}

struct Json<'o> {
    out: &'o mut Out,
    /// Each is written out, with its colon.
    keys: Vec<Vec<u8>>,
    as_array: bool,
    any: bool,
}

impl RowSink for Json<'_> {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        let mut taken = std::collections::HashSet::new();
        for name in names {
            // Two columns of one name would be one key, and a reader would lose the first.
            let numbered = (2..).map(|number| format!("{name}:{number}"));
            let mut key = Vec::new();
            write_json(
                &mut key,
                &std::iter::once((*name).to_owned()).chain(numbered).find(|name| taken.insert(name.clone())),
            )?;
            key.push(b':');
            self.keys.push(key);
        }
        Ok(self.out.write_all(if self.as_array { b"[" } else { b"" })?)
    }

    fn row(&mut self, cells: &[Cell]) -> Result<()> {
        if self.as_array {
            self.out.write_all(if std::mem::replace(&mut self.any, true) { b",\n" } else { b"\n" })?;
        }
        for (at, (key, cell)) in self.keys.iter().zip(cells).enumerate() {
            self.out.write_all(if at == 0 { b"{" } else { b"," })?;
            self.out.write_all(key)?;
            match cell {
                Cell::Null => write_json(self.out, &()),
                Cell::Integer(number) => write_json(self.out, number),
                Cell::Real(number) => write_json(self.out, number),
                Cell::Text(_) | Cell::Blob(_) => write_json(self.out, &text(cell)),
            }?;
        }
        Ok(self.out.write_all(if self.as_array { b"}" } else { b"}\n" })?)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(match (self.as_array, self.any) {
            (true, true) => self.out.write_all(b"\n]\n"),
            (true, false) => self.out.write_all(b"]\n"),
            (false, _) => Ok(()),
        }?)
    }
}

struct Csv<'o> {
    writer: csv::Writer<&'o mut Out>,
    raw: bool,
    to_terminal: bool,
}

impl RowSink for Csv<'_> {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.row(&names.iter().map(|name| Cell::Text(name.as_bytes())).collect::<Vec<_>>())
    }

    fn row(&mut self, cells: &[Cell]) -> Result<()> {
        let fields = cells.iter().map(|cell| match (cell, self.raw) {
            (Cell::Text(_), false) => escape::csv(&text(cell)),
            (_, true) if self.to_terminal => printable(&text(cell)).into_owned(),
            _ => text(cell).into_owned(),
        });
        self.writer.write_record(fields).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => std::io::Error::other(format!("{other:?}")).into(),
        })
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.writer.flush()?)
    }
}

struct Markdown<'o>(&'o mut Out);

impl RowSink for Markdown<'_> {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.row(&names.iter().map(|name| Cell::Text(name.as_bytes())).collect::<Vec<_>>())?;
        Ok(writeln!(self.0, "{}|", "|---".repeat(names.len()))?)
    }

    fn row(&mut self, cells: &[Cell]) -> Result<()> {
        cells.iter().try_for_each(|cell| write!(self.0, "| {} ", escape::markdown(&text(cell))))?;
        Ok(writeln!(self.0, "|")?)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
