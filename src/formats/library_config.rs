//! Where a project keeps its library: the Knowledge Base section of an instruction file, and `.kb-index-ignore`.

use super::markdown::{self, Line};
use super::paths;

/// The paths that the section names, as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Section {
    pub library: Option<String>,
    pub index: Option<String>,
}

/// `None` if the text has no Knowledge Base section.
pub fn section(text: &str) -> Option<Section> {
    let lines = markdown::lines(text);
    let is_exact = |title: &str| markdown::titled(title, "Knowledge Base");
    let has_own = markdown::sections(&lines, is_exact).chain(bracketed(&lines)).next().is_some();
    let headed = markdown::sections(&lines, |title| is_exact(title) || is_exact(undecorated(title)));
    let bodies: Vec<_> = headed.chain(bracketed(&lines)).collect();
    let prose = || bodies.iter().copied().flatten().filter(|line| line.is_prose()).map(|line| &*line.text);
    let find = |key: &str, label: &str| {
        let path = prose()
            .find_map(|line| keyed(line, key))
            .or_else(|| prose().find_map(|line| table_row(line, key, label).or_else(|| layout_bullet(line, label))));
        path.map(|path| path.replace('\\', "/"))
    };
    let section =
        Section { library: find("library-path", "library files"), index: find("shelf-index-path", "shelf index") };
    // "Knowledge Base (Zendesk)" may be about anything, so it counts only if it names a path.
    (has_own || section != Section::default()).then_some(section)
}

/// A heading without the number before it and the remark after it.
fn undecorated(title: &str) -> &str {
    let title = title.trim_start_matches(|c: char| !c.is_alphabetic());
    title.split(['(', ':', '—', '–', '-']).next().unwrap_or(title)
}

/// The lines under a `[Knowledge Base]` line, up to the next such line or main heading.
fn bracketed<'l, 'a>(lines: &'l [Line<'a>]) -> Option<&'l [Line<'a>]> {
    let label = |line: &Line| {
        let text = line.text.trim().trim_matches('*');
        text.strip_prefix('[')?.strip_suffix(']').filter(|_| line.is_prose()).map(str::to_owned)
    };
    let start =
        lines.iter().position(|line| label(line).is_some_and(|title| markdown::titled(&title, "Knowledge Base")))?;
    let body = markdown::body(&lines[start + 1..], 2);
    Some(&body[..body.iter().position(|line| label(line).is_some()).unwrap_or(body.len())])
}

fn keyed(line: &str, wanted: &str) -> Option<String> {
    // People who write `[Knowledge Base]` also write `key = value`.
    let line = if line.contains(':') { line.to_owned() } else { line.replacen('=', ":", 1) };
    let (key, value) = markdown::key_value(&line)?;
    let value = markdown::bare_value(value.split_once(" (").map_or(value, |(path, _)| path));
    (key == wanted && !value.is_empty()).then(|| value.to_owned())
}

/// The path in `| library_path | docs/kb/ |`.
fn table_row(line: &str, key: &str, label: &str) -> Option<String> {
    let mut cells = line.trim().trim_start_matches('|').split('|');
    let name = words(cells.next()?);
    leading_path(cells.next().filter(|_| name == words(key) || name == label)?)
}

/// The path in ``- **Library files** live in `docs/kb/` (one for each topic)``.
fn layout_bullet(line: &str, label: &str) -> Option<String> {
    const LINKS: &[&str] =
        &["the", "live", "lives", "are", "is", "kept", "stored", "located", "in", "at", "under", "inside"];
    let line = markdown::without_bullet(line);
    let locates = |lead: &str| {
        let lead = words(lead);
        let link = lead.trim_start_matches("the ").strip_prefix(label);
        link.is_some_and(|link| link.split_whitespace().all(|word| LINKS.contains(&word)))
    };
    let starts = line.match_indices([' ', '`']).map(|(at, _)| at).take(12);
    starts.filter(|&at| locates(&line[..at])).find_map(|at| leading_path(&line[at..]))
}

fn words(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join(" ").to_lowercase()
}

/// What a text starts with, if that is in backticks or can only be a path. "Live in Notion" names none.
fn leading_path(text: &str) -> Option<String> {
    let text = text.trim_start().trim_start_matches('*');
    let path = match text.strip_prefix('`') {
        Some(rest) => rest.split_once('`')?.0.trim(),
        None => {
            let target = text.strip_prefix('[').and_then(|link| link.split_once("](")?.1.split(')').next());
            let word = target.unwrap_or(text).split_whitespace().next()?;
            let word = word.trim_end_matches(['.', ',', ';', ':', '*', '"']).trim_start_matches('"');
            let is_path = word.contains(['/', '\\']) || word.ends_with(".md");
            (is_path && !word.contains("://") && !word.starts_with('(')).then_some(word)?
        }
    };
    (!path.is_empty()).then(|| path.to_owned())
}

/// The library-relative folders that `.kb-index-ignore` names.
pub fn ignored_folders(text: &str) -> Vec<String> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| paths::join("", &crate::model::nfc(line).replace('\\', "/")))
        .filter(|folder| !folder.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_library() {
        for text in [
            "## Knowledge Base\nlibrary_path: kb/\n",
            "## 7. Knowledge Base\n- **Library files** live in kb/.\n",
            "## Knowledge Base (research)\n- **Library files** live under `kb/`\n",
            "## Knowledge Base\nThe library files are kept in [the kb](kb/)\n",
            "## Knowledge Base\n| Key | Value |\n|-|-|\n| `library_path` | kb/ |\n",
            "# [knowledge base]\n\n- **Library_Path:** `kb/` (ours)\n",
            "[Knowledge Base]\nlibrary_path = \"kb/\"\n[Other]\nshelf_index_path: no\n",
            "## Knowledge Base\n### Layout\n- **Library files** live in `kb\\` (one a topic)\n",
            "## Knowledge Base\n- **Library files** live in `old/`\n<!-- library_path: no -->\n\nlibrary_path: kb/\n",
        ] {
            assert_eq!(section(text), Some(Section { library: Some("kb/".into()), index: None }), "{text}");
        }
    }

    #[test]
    fn prose_about_the_library_names_no_path() {
        let text = "## Knowledge Base\n- Library files must have a `title`\n## Next\nlibrary_path: no\n";
        assert_eq!(section(text), Some(Section::default()));
        let text = "## Knowledge Base (support)\n- Library files live in Notion\n\n| library_path | Where it is |\n";
        assert_eq!(section(text), None);
    }
}
