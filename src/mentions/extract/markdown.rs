//! One pass over the Markdown, which cuts it into links, code spans, runs of prose and fences.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::found::{Found, Piece};
use super::mention::{Form, Place, Stance};
use super::page::Heading;
use super::samples::{line_spans, spilled_templates, without_tag_lines};
use super::{fence, html, scope, shell, titles};
use crate::formats::yaml;

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_FOOTNOTES);

pub fn read(found: &mut Found) -> Vec<Heading> {
    let text = found.text;
    let front = yaml::frontmatter(text).ok().flatten();
    if let Some(front) = front.filter(|_| found.reading.has_scope) {
        scope::read(front, found);
    }
    let body = front.map_or(0, |front| front.body_offset);
    let (markdown, tagged) = without_tag_lines(text, body);
    let examples = [tagged, spilled_templates(text, body)];
    let mut reader = Reader { text, found, examples, headings: Vec::new(), code: Vec::new(), at: Position::default() };
    reader.read(&markdown, body..text.len());
    for (target, span) in html::links(text, body, &reader.code) {
        reader.at = Position::default();
        let place = reader.place(span);
        reader.found.offer_extra(Piece::Link(target, Form::Link), place);
    }
    reader.headings
}

struct Reader<'a, 'f> {
    text: &'a str,
    found: &'f mut Found<'a>,
    /// Each list is in order.
    examples: [Vec<Range<usize>>; 2],
    headings: Vec<Heading>,
    /// The code spans and fences so far.
    code: Vec<Range<usize>>,
    at: Position,
}

#[derive(Default)]
struct Position {
    heading: Range<usize>,
    block: Range<usize>,
    /// What introduces each open list, table or fence.
    lead_ins: Vec<Range<usize>>,
    /// Text events that touch, joined: the parser splits a word at `_`, `*` and `[`.
    prose: Option<Range<usize>>,
    /// The open code block's language, which an indented one lacks, and its lines.
    fence: Option<(Option<String>, Vec<Range<usize>>)>,
    /// A link's own text is a label, and only its target is a path.
    in_link: bool,
    struck_out: bool,
    /// The end of the last list item that starts with a date.
    dated_until: usize,
    /// For each column of the open table, whether its head disowns what is under it.
    columns: Vec<bool>,
    cells: usize,
}

impl Reader<'_, '_> {
    /// `markdown` is the text with some lines blanked.
    fn read(&mut self, markdown: &str, range: Range<usize>) {
        let parser = Parser::new_ext(&markdown[range.clone()], OPTIONS);
        let in_text = |span: &Range<usize>| span.start + range.start..span.end + range.start;
        // A reference link is mended where it is defined.
        for (_, definition) in parser.reference_definitions().iter() {
            self.at.block = in_text(&definition.span);
            self.link(&definition.dest, in_text(&definition.span), "]:");
        }
        parser.into_offset_iter().for_each(|(event, span)| self.take(event, in_text(&span)));
        self.end_prose();
    }

    fn take(&mut self, event: Event, span: Range<usize>) {
        if !matches!(event, Event::Text(_)) {
            self.end_prose();
        }
        match (event, &mut self.at.fence) {
            (Event::Text(_), Some((_, lines))) => lines.extend(line_spans(self.text, span)),
            (Event::Text(_), None) => {
                let start = self.at.prose.take().map_or(span.start, |run| run.start.min(span.start));
                self.at.prose = Some(start..span.end);
            }
            (Event::Code(_), _) => self.code_span(span),
            (Event::Start(tag), _) => self.open(tag, span),
            (Event::End(TagEnd::Link | TagEnd::Image), _) => self.at.in_link = false,
            (Event::End(TagEnd::Strikethrough), _) => self.at.struck_out = false,
            (Event::End(TagEnd::CodeBlock | TagEnd::List(_) | TagEnd::Table), _) => {
                match self.at.fence.take() {
                    Some((None, lines)) if self.found.reading.indents_prose => self.indented_prose(&lines),
                    Some((language, lines)) => self.fence(&language.unwrap_or_default(), &lines),
                    None => {}
                }
                self.at.lead_ins.pop();
                self.at.columns.clear();
                self.at.block = span.end..span.end;
            }
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag, span: Range<usize>) {
        match tag {
            Tag::Heading { level, .. } => {
                self.headings.push((level as u8, span.clone().into()));
                (self.at.heading, self.at.block) = (span.clone(), span);
            }
            Tag::Item if span.end > self.at.dated_until && titles::is_dated(&self.text[span.clone()]) => {
                (self.at.dated_until, self.at.block) = (span.end, span);
            }
            Tag::Paragraph | Tag::Item => self.at.block = span,
            Tag::TableRow | Tag::TableHead => (self.at.block, self.at.cells) = (span, 0),
            Tag::TableCell => {
                self.at.cells += 1;
                if self.at.columns.len() < self.at.cells {
                    self.at.columns.push(titles::disowns_column(&self.text[span]));
                }
            }
            Tag::List(_) | Tag::Table(_) | Tag::CodeBlock(_) => {
                let end = self.at.block.end.min(span.start);
                self.at.lead_ins.push(self.at.block.start.min(end)..end);
                if let Tag::CodeBlock(kind) = tag {
                    let language = if let CodeBlockKind::Fenced(info) = kind { Some(language(&info)) } else { None };
                    self.at.fence = Some((language, Vec::new()));
                }
            }
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                if matches!(link_type, LinkType::Inline | LinkType::Autolink) {
                    self.link(&dest_url, span, "](");
                }
                self.at.in_link = true;
            }
            Tag::Strikethrough => self.at.struck_out = true,
            _ => {}
        }
    }

    fn place(&self, span: Range<usize>) -> Place {
        let holds = |examples: &Vec<Range<usize>>| {
            let next = examples.get(examples.partition_point(|example| example.end <= span.start));
            next.is_some_and(|example| example.contains(&span.start))
        };
        let implied = if self.at.struck_out || self.at.columns.get(self.at.cells.wrapping_sub(1)) == Some(&true) {
            Stance::Gone
        } else if self.examples.iter().any(holds) {
            Stance::Illustrative
        } else {
            Stance::Asserted
        };
        let block = if self.at.block.is_empty() { span.clone() } else { self.at.block.clone() };
        let lead_in = self.at.lead_ins.last().cloned().unwrap_or_default();
        Place {
            is_dated: span.start < self.at.dated_until,
            span: span.into(),
            block: block.into(),
            lead_in: lead_in.into(),
            heading: self.at.heading.clone().into(),
            implied,
        }
    }

    /// The target is written after the last `opener` of the span.
    fn link(&mut self, target: &str, span: Range<usize>, opener: &str) {
        let written = &self.text[span.clone()];
        let written = written.rfind(opener).map_or(written, |at| &written[at..]);
        let target = written.find(target).map_or(target, |at| &written[at..at + target.len()]);
        let (target, form) = target.strip_prefix("mdc:").map_or((target, Form::Link), |path| (path, Form::RootLink));
        let place = self.place(span);
        self.found.offer(Piece::Link(target, form), place);
    }

    fn code_span(&mut self, span: Range<usize>) {
        let (code, place) = (self.text[span.clone()].trim_matches('`').trim(), self.place(span.clone()));
        // A skill runs the command after `!` before the agent reads it.
        let is_run = self.found.reading.is_instruction && self.text[..span.start].ends_with('!');
        self.code.push(span);
        if self.at.in_link {
            return;
        }
        self.found.offer(Piece::Code(code), place);
        // `fix: tidy src/a.rs` is a message, and no command.
        let is_message = code.split(' ').next().is_some_and(|first| first.ends_with(':'));
        if code.contains(char::is_whitespace) && !is_message {
            let mut session = shell::Session::new(if is_run { Form::Script } else { Form::Code });
            fence::commands(code, &mut session, place, self.found);
        }
    }

    fn end_prose(&mut self) {
        let Some(run) = self.at.prose.take() else { return };
        let (text, place) = (&self.text[run.clone()], self.place(run));
        self.found.offer(if self.at.in_link { Piece::Label(text) } else { Piece::Prose(text) }, place);
    }

    fn fence(&mut self, language: &str, lines: &[Range<usize>]) {
        if let Some((first, last)) = lines.first().zip(lines.last()) {
            self.code.push(first.start..last.end);
            let place = self.place(first.clone());
            fence::read(language, lines, place, self.found);
        }
    }

    /// An indented block that is prose, with fences of its own. Each line is read by itself.
    fn indented_prose(&mut self, lines: &[Range<usize>]) {
        let mut open = None::<(String, Vec<Range<usize>>)>;
        for span in lines {
            let line = self.text[span.clone()].trim_start();
            match (line.strip_prefix("```").or(line.strip_prefix("~~~")), open.take()) {
                (Some(info), None) => open = Some((language(info.trim_start_matches(['`', '~'])), Vec::new())),
                (Some(_), Some((language, lines))) => self.fence(&language, &lines),
                (None, Some((language, mut lines))) => {
                    lines.push(span.clone());
                    open = Some((language, lines));
                }
                (None, None) if line.contains("](") || line.contains('`') => {
                    self.read(self.text, span.end - line.len()..span.end)
                }
                (None, None) => {}
            }
        }
    }
}

fn language(info: &str) -> String {
    info.split([' ', ',', '{']).next().unwrap_or_default().to_lowercase()
}
