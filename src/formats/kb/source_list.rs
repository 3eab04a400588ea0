//! `grounding-sources.md`: the sources to watch, one a line.

use std::collections::HashSet;

use super::source::Source;
use crate::formats::markdown::{self, Line, Role};
use crate::formats::yaml;

#[derive(Debug, Default)]
pub struct SourceList {
    /// In the declared order, each once, with its line.
    pub sources: Vec<(u32, Source)>,
    /// The line that says `NONE`.
    pub none: Option<u32>,
}

pub fn parse(text: &str) -> SourceList {
    let mut list = SourceList::default();
    let mut seen = HashSet::new();
    for line in entries(text) {
        let source = Source::parse(&line.text);
        if source.subject.eq_ignore_ascii_case("none") {
            list.none.get_or_insert(line.number);
        } else if !source.subject.is_empty() && seen.insert(source.key.clone()) {
            list.sources.push((line.number, source));
        }
    }
    list
}

/// The lines that are not frontmatter, a title, a rule, a quotation, a comment or a fenced example.
fn entries(text: &str) -> Vec<Line<'_>> {
    let frontmatter = yaml::frontmatter(text).ok().flatten().filter(|front| front.text.contains(": "));
    let skipped = frontmatter.map_or(0, |front| text[..front.body_offset].lines().count());
    let mut lines = markdown::lines(text).into_iter().skip(skipped).peekable();
    let (mut entries, mut fenced) = (Vec::new(), false);
    while let Some(line) = lines.next() {
        let text = line.text.trim_start();
        // An indented line is code to CommonMark, but here it is a source that must not drop out unseen.
        fenced = line.role == Role::Code && (fenced || text.starts_with("```") || text.starts_with("~~~"));
        let is_title = lines.peek().is_some_and(|next| next.text.starts_with("=="));
        let is_rule = text.chars().all(|c| "-=*_+ ".contains(c));
        if !(fenced || is_title || is_rule || line.role == Role::Comment || text.starts_with(['#', '>'])) {
            entries.push(line);
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sources_are_listed_and_each_once() {
        let text = "---\ntitle: x\n---\n# Sources\n<!--\nno.md\n-->\nb.md\n---\n```\nno.md\n```\n> Why\n\nNONE\n\n    a.md\n\n- ./b.md\n";
        let list = parse(text);
        let lines: Vec<_> = list.sources.iter().map(|(line, source)| (*line, source.subject.as_str())).collect();
        assert_eq!((lines, list.none), (vec![(8, "b.md"), (17, "a.md")], Some(15)));
    }
}
