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
    let headed = markdown::sections(&lines, |title| markdown::titled(title, "Knowledge Base"));
    let bodies: Vec<_> = headed.chain(bracketed(&lines)).collect();
    let prose = || bodies.iter().copied().flatten().filter(|line| line.is_prose()).map(|line| &*line.text);
    let find = |key: &str, label: &str| {
        let path =
            prose().find_map(|line| keyed(line, key)).or_else(|| prose().find_map(|line| layout_bullet(line, label)));
        path.map(|path| path.replace('\\', "/"))
    };
    (!bodies.is_empty()).then(|| Section {
        library: find("library-path", "library files"),
        index: find("shelf-index-path", "shelf index"),
    })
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

/// The path in ``- **Library files** live in `docs/kb/` (one for each topic)``.
fn layout_bullet(line: &str, label: &str) -> Option<String> {
    let (lead, rest) = markdown::without_bullet(line).split_once('`')?;
    let lead = lead.to_lowercase();
    let words: Vec<_> = lead.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let link = words.join(" ").strip_prefix(label)?.trim().to_owned();
    let locates =
        ["", "live in", "lives in", "live at", "lives at", "are in", "is in", "is at"].contains(&link.as_str());
    rest.split_once('`').filter(|(path, _)| locates && !path.trim().is_empty()).map(|(path, _)| path.trim().to_owned())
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
    }
}
