//! One pass over the Markdown, which hands each link, code span, run of prose and fence to its own reader.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::samples::{line_spans, spilled_templates, without_tag_lines};
use super::{CommandMention, Document, Form, Mention, PathMention, Place, Stance};
use super::{diagram, listed, path_shape, scope, shell, skills, symbols, wording};
use crate::formats::text::LineIndex;
use crate::formats::yaml;

const SHELLS: &str = "bash sh shell zsh fish console terminal shell-session shellscript powershell pwsh ps1 cmd bat";
const PLAIN: &str = " text txt plain plaintext tree";

pub fn parse(text: &str) -> Document {
    let front = yaml::frontmatter(text).ok().flatten();
    let body = front.map_or(0, |front| front.body_offset);
    let (markdown, tagged) = without_tag_lines(text, body);
    let examples = [tagged, spilled_templates(text, body)];
    let mut reader =
        Reader { text, lines: LineIndex::new(text), examples, found: Document::default(), at: Position::default() };
    let parser = Parser::new_ext(&markdown[body..], Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let in_text = |span: &Range<usize>| span.start + body..span.end + body;
    // A reference link is mended where it is defined.
    for (_, definition) in parser.reference_definitions().iter() {
        reader.at.block = in_text(&definition.span);
        reader.link(&definition.dest, in_text(&definition.span));
    }
    parser.into_offset_iter().for_each(|(event, span)| reader.take(event, in_text(&span)));
    reader.end_prose();
    reader.found.paths.sort_by_key(|mention| mention.place.span.start);
    Document {
        text: text.to_owned(),
        scope: front.map(scope::patterns).unwrap_or_default(),
        is_published: front.is_some_and(skills::is_published),
        ..reader.found
    }
}

struct Reader<'a> {
    text: &'a str,
    lines: LineIndex,
    /// Each list is in order.
    examples: [Vec<Range<usize>>; 2],
    found: Document,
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
    /// The language of the open code block.
    fence: Option<String>,
    fence_lines: Vec<Range<usize>>,
    /// A link's own text is a label, and only its target is a path.
    in_link: bool,
    struck_out: bool,
    /// For each column of the open table, whether its head disowns what is under it.
    columns: Vec<bool>,
    cells: usize,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, span: Range<usize>) {
        if !matches!(event, Event::Text(_)) {
            self.end_prose();
        }
        match event {
            Event::Text(_) if self.at.fence.is_some() => self.at.fence_lines.extend(line_spans(self.text, span)),
            Event::Text(_) => {
                let start = self.at.prose.take().map_or(span.start, |run| run.start.min(span.start));
                self.at.prose = Some(start..span.end);
            }
            Event::Code(code) => self.code_span(&code, span),
            Event::Start(tag) => self.open(tag, span),
            Event::End(TagEnd::Link | TagEnd::Image) => self.at.in_link = false,
            Event::End(TagEnd::Strikethrough) => self.at.struck_out = false,
            Event::End(end @ (TagEnd::CodeBlock | TagEnd::List(_) | TagEnd::Table)) => {
                if end == TagEnd::CodeBlock {
                    self.end_fence();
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
            Tag::Heading { .. } => (self.at.heading, self.at.block) = (span.clone(), span),
            Tag::Paragraph | Tag::Item => self.at.block = span,
            Tag::TableRow | Tag::TableHead => (self.at.block, self.at.cells) = (span, 0),
            Tag::TableCell => {
                self.at.cells += 1;
                if self.at.columns.len() < self.at.cells {
                    self.at.columns.push(wording::disowns_column(&self.text[span]));
                }
            }
            Tag::List(_) | Tag::Table(_) | Tag::CodeBlock(_) => {
                let end = self.at.block.end.min(span.start);
                self.at.lead_ins.push(self.at.block.start.min(end)..end);
                if let Tag::CodeBlock(kind) = tag {
                    let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                    self.at.fence = Some(info.split([' ', ',', '{']).next().unwrap_or_default().to_lowercase());
                }
            }
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                if link_type == LinkType::Inline {
                    self.link(&dest_url, span);
                }
                self.at.in_link = true;
            }
            Tag::Strikethrough => self.at.struck_out = true,
            _ => {}
        }
    }

    fn place(&self, span: Range<usize>) -> Place {
        Place {
            line: self.lines.line(span.start),
            block: self.at.block.start.min(span.start)..self.at.block.end.max(span.end),
            lead_in: self.at.lead_ins.last().cloned().unwrap_or_default(),
            heading: self.at.heading.clone(),
            implied: self.implied(span.start),
            span,
            ..Place::default()
        }
    }

    fn implied(&self, offset: usize) -> Stance {
        let holds = |examples: &Vec<Range<usize>>| {
            let next = examples.get(examples.partition_point(|example| example.end <= offset));
            next.is_some_and(|example| example.contains(&offset))
        };
        if self.at.struck_out || self.at.columns.get(self.at.cells.wrapping_sub(1)) == Some(&true) {
            Stance::Absent
        } else if self.examples.iter().any(holds) {
            Stance::Illustrative
        } else {
            Stance::Asserted
        }
    }

    fn path(&mut self, text: &str, form: Form, place: Place) {
        self.found.paths.push(PathMention { text: text.to_owned(), form, after_cd: None, place });
    }

    fn link(&mut self, target: &str, span: Range<usize>) {
        let (target, form) = target.strip_prefix("mdc:").map_or((target, Form::Link), |path| (path, Form::RootLink));
        let target = target.split(['#', '?']).next().unwrap_or_default();
        let target = path_shape::without_position(target);
        if path_shape::is_link_target(target) {
            self.path(target, form, self.place(span));
        }
    }

    fn code_span(&mut self, code: &str, span: Range<usize>) {
        let (code, place) = (code.trim(), self.place(span));
        if self.at.in_link {
            return;
        }
        if let Some(name) = symbols::named_by(code) {
            self.found.identifiers.push(Mention { text: name.to_owned(), place: place.clone() });
        }
        // `fix: tidy src/a.rs` is a message, and no command.
        if code.split(' ').next().is_some_and(|first| first.ends_with(':')) {
            return;
        }
        if code.contains(' ') {
            return self.commands(code, &mut shell::Session::default(), &place);
        }
        if let Some(path) = path_shape::in_code(code) {
            self.path(path, Form::Code, place.clone());
        }
        self.found.phrases.push(place);
    }

    fn end_prose(&mut self) {
        let Some(run) = self.at.prose.take() else { return };
        self.found.phrases.push(self.place(run.clone()));
        if self.at.in_link {
            return;
        }
        let (text, mut start) = (self.text, run.start);
        for word in text[run.clone()].split_inclusive(char::is_whitespace) {
            let span = start..start + word.trim_end().len();
            start += word.len();
            if let Some((path, form)) = path_shape::in_prose(word.trim_end()) {
                let at = span.start + word.find(path).unwrap_or_default();
                self.path(path, form, self.place(at..at + path.len()));
            } else if let Some(command) = shell::in_prose(&text[span.start..run.end]) {
                self.commands(
                    command,
                    &mut shell::Session::default(),
                    &self.place(span.start..span.start + command.len()),
                );
            }
        }
    }

    fn commands(&mut self, line: &str, session: &mut shell::Session, place: &Place) {
        for found in session.read(line) {
            let (after_cd, place) =
                (found.after_cd, Place { implied: place.implied.max(found.stance), ..place.clone() });
            match found.what {
                shell::What::Path(text) => {
                    self.found.paths.push(PathMention { text, form: Form::Code, after_cd, place })
                }
                shell::What::Output(path) => drop(self.found.outputs.insert(path)),
                shell::What::Task { runner, program, name } => {
                    self.found.commands.push(CommandMention { runner, program, name, after_cd, place });
                }
            }
        }
    }

    fn end_fence(&mut self) {
        let (language, spans) = (self.at.fence.take().unwrap_or_default(), std::mem::take(&mut self.at.fence_lines));
        let text = self.text;
        let lines: Vec<_> = spans.iter().map(|span| &text[span.clone()]).collect();
        let may_be_shell = listed(SHELLS, &language) || listed(PLAIN, &language);
        if may_be_shell && diagram::is_diagram(&lines) {
            for (row, path) in diagram::entries(&lines) {
                // A remark beside the entry is its sentence.
                let line = &spans[row];
                let end = lines[row].find(['#', '(', '←']).map_or(line.end, |at| line.start + at);
                self.at.block = line.clone();
                let mut place = self.place(line.start..end);
                // `my-app/` stands for any project.
                if path.starts_with("my-") || path.starts_with("your-") {
                    place.implied = place.implied.max(Stance::Illustrative);
                }
                self.path(&path, Form::Diagram, place);
            }
        } else if may_be_shell {
            self.script(&spans, listed(SHELLS, &language));
        } else {
            for (line, span) in lines.iter().zip(spans) {
                if let Some(path) = path_shape::in_caption(line) {
                    self.at.block = span.clone();
                    self.path(path, Form::Caption, Place { implied: Stance::Illustrative, ..self.place(span) });
                }
            }
        }
    }

    /// A fence with no language may as well hold sample output, so only lines that start with a program count fully.
    fn script(&mut self, spans: &[Range<usize>], is_shell: bool) {
        let (text, mut session, mut comment) = (self.text, shell::Session::default(), None);
        for span in spans {
            let line = &text[span.clone()];
            let code = shell::without_comment(line);
            if code.trim().is_empty() {
                comment = (!line.trim().is_empty()).then(|| comment.unwrap_or(span.start));
                continue;
            }
            self.at.block = comment.take().unwrap_or(span.start)..span.end;
            let implied =
                if is_shell || shell::starts_with_program(code) { Stance::Asserted } else { Stance::Illustrative };
            let place = self.place(span.start..span.start + code.len());
            self.commands(code, &mut session, &Place { implied: implied.max(place.implied), ..place });
        }
    }
}
