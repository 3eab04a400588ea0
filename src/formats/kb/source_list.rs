//! `grounding-sources.md`: the sources to watch, one a line.

use std::collections::HashSet;

use super::source::Source;
use super::source_line;
use crate::formats::markdown::{self, Line, Role};
use crate::formats::yaml;

const STRAY: &str = "it is inside a remark; give it a line of its own, or put the remark after ` # `";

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
    let lines = markdown::lines(text);
    let mut unread = Vec::from_iter(unclosed(text, &lines));
    for line in entries(text, lines) {
        let (sources, strays) = source_line::split(&line.text);
        for source in sources.iter().map(|source| Source::of(source)) {
            if source.subject.eq_ignore_ascii_case("none") {
                list.none.get_or_insert(line.number);
            } else if !source.subject.is_empty() && seen.insert(source.key.clone()) {
                list.sources.push((line.number, source));
            }
        }
        unread.extend(strays.iter().map(|stray| (line.number, Source::malformed(stray, STRAY))));
    }
    list.sources.extend(unread.into_iter().filter(|(_, source)| seen.insert(source.key.clone())));
    list.sources.sort_by_key(|(line, _)| *line);
    list
}

/// A comment or a fence that runs to the end of the file, over lines that may be sources.
fn unclosed(text: &str, lines: &[Line]) -> Option<(u32, Source)> {
    let (mut comment, mut fenced) = (None, None);
    for (line, raw) in lines.iter().zip(text.lines()) {
        match (line.fence(), fenced) {
            (Some(mark), None) => fenced = Some((line.number, mark)),
            (Some(mark), Some((_, open))) if mark == open => fenced = None,
            _ if line.role == Role::Code => {}
            _ => {
                fenced = None;
                comment = comment.filter(|_| !raw.contains("-->"));
                let opens = raw.rsplit("-->").next().is_some_and(|tail| tail.contains("<!--"));
                comment = comment.or(opens.then_some((line.number, "<!--")));
            }
        }
    }
    let (number, mark) = comment.or(fenced)?;
    let is_hidden = |line: &Line| matches!(line.role, Role::Comment | Role::Code) && !line.text.is_empty();
    let cause = "it is never closed, so the lines below it are not read";
    lines.iter().skip(number as usize).any(is_hidden).then(|| (number, Source::malformed(mark, cause)))
}

/// The lines that are not frontmatter, a title, a rule, a quotation, a comment or a fenced example.
fn entries<'a>(text: &str, lines: Vec<Line<'a>>) -> Vec<Line<'a>> {
    let frontmatter = yaml::frontmatter(text).ok().flatten().filter(|front| front.text.contains(": "));
    let skipped = frontmatter.map_or(0, |front| text[..front.body_offset].lines().count());
    let mut lines = lines.into_iter().skip(skipped).peekable();
    let (mut entries, mut fenced) = (Vec::new(), false);
    while let Some(line) = lines.next() {
        let text = line.text.trim_start();
        // An indented line is code to CommonMark, but here it is a source that must not drop out unseen.
        fenced = line.role == Role::Code && (fenced || line.fence().is_some());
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
    use crate::formats::kb::source::Locator;

    #[test]
    fn only_sources_are_listed_and_each_once() {
        let text = "---\ntitle: x\n---\n# Sources\n<!--\nno.md\n-->\nb.md\n---\n```\nno.md\n```\n> Why\n\nNONE\n\n    a.md\n\n- ./b.md\n";
        let list = parse(text);
        let lines: Vec<_> = list.sources.iter().map(|(line, source)| (*line, source.subject.as_str())).collect();
        assert_eq!((lines, list.none), (vec![(8, "b.md"), (17, "a.md")], Some(15)));
    }

    #[test]
    fn what_is_not_read_is_listed_as_malformed() {
        let malformed = |text| {
            let sources = parse(text).sources.into_iter();
            let bad = sources.filter(|(_, source)| matches!(source.locator, Locator::Malformed(_)));
            bad.map(|(line, source)| format!("{line} {}", source.subject)).collect::<Vec<_>>()
        };
        assert_eq!(malformed("<!-- a -->\na.md\n<!-- old\nb.md\n"), ["3 <!--"]);
        assert_eq!(malformed("a.md\n```\n\nb.md\n"), ["2 ```"]);
        assert_eq!(malformed("http://h/a (or http://h/b, http://h/c)\nhttp://h/b\n"), ["1 http://h/c"]);
    }
}
