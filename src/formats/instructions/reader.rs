//! One pass over the Markdown, which hands each link, code span, run of prose and fence to its own reader.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{CommandMention, Document, Form, Mention, PathMention, Place, Stance};
use super::{diagram, listed, path_shape, scope, shell, symbols};
use crate::formats::text::LineIndex;
use crate::formats::yaml;

const SHELLS: &str = "bash sh shell zsh fish console terminal shell-session shellscript powershell pwsh ps1 cmd bat";
const PLAIN: &str = " text txt plain plaintext tree";

pub fn parse(text: &str) -> Document {
    let front = yaml::frontmatter(text).ok().flatten();
    let body = front.map_or(0, |front| front.body_offset);
    let mut reader = Reader { text, lines: LineIndex::new(text), found: Document::default(), at: Position::default() };
    for (event, span) in
        Parser::new_ext(&text[body..], Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter()
    {
        reader.take(event, span.start + body..span.end + body);
    }
    reader.end_prose();
    Document { text: text.to_owned(), scope: front.map(scope::patterns).unwrap_or_default(), ..reader.found }
}

struct Reader<'a> {
    text: &'a str,
    lines: LineIndex,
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
                self.at.block = span.end..span.end;
            }
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag, span: Range<usize>) {
        match tag {
            Tag::Heading { .. } => (self.at.heading, self.at.block) = (span.clone(), span),
            Tag::Paragraph | Tag::Item | Tag::TableRow | Tag::TableHead => self.at.block = span,
            Tag::List(_) | Tag::Table(_) | Tag::CodeBlock(_) => {
                let end = self.at.block.end.min(span.start);
                self.at.lead_ins.push(self.at.block.start.min(end)..end);
                if let Tag::CodeBlock(kind) = tag {
                    let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                    self.at.fence = Some(info.split([' ', ',', '{']).next().unwrap_or_default().to_lowercase());
                }
            }
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                if link_type != LinkType::Email {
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
            implied: if self.at.struck_out { Stance::Absent } else { Stance::Asserted },
            span,
            ..Place::default()
        }
    }

    fn path(&mut self, text: &str, form: Form, place: Place) {
        self.found.paths.push(PathMention { text: text.to_owned(), form, after_cd: None, place });
    }

    fn link(&mut self, target: &str, span: Range<usize>) {
        // Cursor writes links from the project's root with a scheme of its own.
        let target = target.strip_prefix("mdc:").unwrap_or(target);
        let target = target.split(['#', '?']).next().unwrap_or_default();
        let target = percent_decode_str(path_shape::without_position(target)).decode_utf8_lossy();
        if path_shape::is_link_target(&target) {
            self.path(&target, Form::Link, self.place(span));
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
                self.path(&path, Form::Diagram, self.place(line.start..end));
            }
        } else if may_be_shell {
            self.script(&spans, listed(SHELLS, &language));
        } else {
            for (line, span) in lines.iter().zip(spans) {
                if let Some(path) = path_shape::in_caption(line) {
                    self.at.block = span.clone();
                    self.path(path, Form::Code, Place { implied: Stance::Illustrative, ..self.place(span) });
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
            self.commands(code, &mut session, &Place { implied, ..self.place(span.start..span.start + code.len()) });
        }
    }
}

fn line_spans(text: &str, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[span.clone()].split_inclusive('\n').scan(span.start, |start, line| {
        let span = *start..*start + line.trim_end().len();
        *start += line.len();
        Some(span)
    })
}
