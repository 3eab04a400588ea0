//! Code blocks: a folder diagram, a shell session, or a sample of source code.

use std::ops::Range;

use super::found::{Found, Piece};
use super::mention::{Form, Place, Span, Stance};
use super::{diagram, path_shape, shell, titles};

#[rustfmt::skip]
const SHELLS: &[&str] = &[
    "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "shell-session", "shellscript", "powershell", "pwsh",
    "ps1", "cmd", "bat",
];
const PLAIN: &[&str] = &["", "text", "txt", "plain", "plaintext", "tree"];
/// These show a change, a picture or another document, and state nothing.
const SHOWN: &[&str] = &["diff", "patch", "markdown", "md", "mdx", "mermaid", "plantuml", "dot", "log", "output"];

/// `place` is that of the first line.
pub fn read(language: &str, spans: &[Range<usize>], place: Place, found: &mut Found) {
    let lines: Vec<_> = spans.iter().map(|span| &found.text[span.clone()]).collect();
    let may_be_shell = SHELLS.contains(&language) || PLAIN.contains(&language);
    if may_be_shell && diagram::is_diagram(&lines) {
        draw(&lines, spans, place, found);
    } else if may_be_shell {
        script(spans, SHELLS.contains(&language), place, found);
    } else {
        found.listings.open_sample(spans[0].start, language);
        sample(spans, !SHOWN.contains(&language), place, found);
    }
}

fn draw(lines: &[&str], spans: &[Range<usize>], place: Place, found: &mut Found) {
    for diagram::Entry { row, name, path } in diagram::entries(lines) {
        // A remark beside the entry is its sentence.
        let line = &spans[row];
        let end = lines[row].find(['#', '(', '←']).map_or(line.end, |at| line.start + at);
        let is_sample = path_shape::is_in_a_made_up_project(&path);
        let implied = if is_sample { place.implied.max(Stance::Illustrative) } else { place.implied };
        let place = Place { span: (line.start..end).into(), block: line.clone().into(), implied, ..place };
        found.offer(Piece::Entry { name, path: &path, diagram: spans[0].start as u32 }, place);
    }
}

/// A fence with no language, or with `$` prompts, holds output too, so there only lines that start with a program count fully.
fn script(spans: &[Range<usize>], is_shell: bool, place: Place, found: &mut Found) {
    let (mut session, mut comment, mut captioned) = (shell::Session::new(Form::Code), None, Stance::Asserted);
    let has_prompt = |span: &Range<usize>| found.text[span.clone()].trim_start().starts_with("$ ");
    let (is_transcript, mut goes_on) = (spans.iter().any(has_prompt), false);
    for span in spans {
        let line = &found.text[span.clone()];
        let code = shell::without_comment(line);
        if code.trim().is_empty() {
            comment = (!line.trim().is_empty()).then(|| comment.unwrap_or(span.start));
            captioned = titles::caption(line).unwrap_or(captioned);
            continue;
        }
        let is_command = goes_on || (is_shell && !is_transcript) || shell::starts_with_program(code);
        goes_on = is_command && code.ends_with('\\');
        let place = Place {
            span: (span.start..span.start + code.len()).into(),
            block: (comment.take().unwrap_or(span.start)..span.end).into(),
            implied: place.implied.max(captioned).max(if is_command { Stance::Asserted } else { Stance::Illustrative }),
            ..place
        };
        commands(code, &mut session, place, found);
    }
}

pub fn commands(line: &str, session: &mut shell::Session, place: Place, found: &mut Found) {
    session.read(line, &mut |command| {
        if let Some(last) = command.words.last() {
            found.listings.add_command(command, found.locate_in(last, place.span).end);
        }
        found.offer(Piece::Command(command), place);
    });
}

fn sample(spans: &[Range<usize>], mut is_code: bool, place: Place, found: &mut Found) {
    let mut captioned = Stance::Asserted;
    for span in spans {
        let (line, whole) = (&found.text[span.clone()], Span::from(span.clone()));
        let place = Place { span: whole, block: whole, ..place };
        let comment = ["//", "# ", "/*", "* ", "-- "]
            .iter()
            .filter_map(|mark| line.find(mark).filter(|&at| at == 0 || line[..at].ends_with([' ', '\t'])));
        let (code, comment) = line.split_at(comment.min().unwrap_or(line.len()));
        let beside = titles::caption(comment);
        if let Some(path) = path_shape::in_caption(line) {
            found.offer(Piece::Path(path, Form::Caption), Place { implied: Stance::Illustrative, ..place });
        }
        if code.trim().is_empty() {
            captioned = beside.unwrap_or(captioned);
            is_code &= !titles::calls_it_a_sketch(comment);
        } else if is_code {
            found.listings.add_sample_line(whole);
            found
                .offer(Piece::Sample(code), Place { implied: place.implied.max(beside.unwrap_or(captioned)), ..place });
        }
    }
}
