//! Folder diagrams, as `tree` prints them or as people indent them.

use super::path_shape;
use crate::formats::paths;

const BRANCHES: [&str; 5] = ["├─", "└─", "|--", "`--", "+--"];

pub struct Entry<'a> {
    pub row: usize,
    pub name: &'a str,
    /// From the diagram's root.
    pub path: String,
}

pub fn is_diagram(lines: &[&str]) -> bool {
    let mut names = lines.iter().filter_map(|line| entry(line)).map(|(_, name)| name).filter(|name| *name != "...");
    let opens_with_folder = names.next().is_some_and(|name| name.ends_with('/') && path_shape::in_code(name).is_some());
    let is_listing =
        opens_with_folder && names.clone().next().is_some() && names.all(|name| path_shape::in_code(name).is_some());
    (is_listing || lines.iter().any(|line| BRANCHES.iter().any(|branch| line.contains(branch))))
        && !lines.iter().any(|line| is_diffstat(line))
}

/// `src/a.rs | 12 +--`, which git prints indented.
fn is_diffstat(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().take(5).collect();
    matches!(words[..], [_, "|", count, marks] if count.parse::<u32>().is_ok() && marks.starts_with(['+', '-']))
}

pub fn entries<'a>(lines: &[&'a str]) -> Vec<Entry<'a>> {
    let (mut found, mut open) = (Vec::<Entry>::new(), Vec::<(usize, String)>::new());
    for (row, line) in lines.iter().enumerate() {
        let Some((column, name)) = entry(line) else { continue };
        open.truncate(open.partition_point(|(outer, _)| *outer < column));
        let path = paths::child(open.last().map_or("", |(_, folder)| folder), name);
        // `[step]` heads a flow chart, and is no folder.
        let is_sketch = path.starts_with('[');
        if path_shape::in_code(name).is_some() && path_shape::in_code(&path).is_some() && !is_sketch {
            found.push(Entry { row, name, path: path.clone() });
        }
        let folder = if name == "." { "" } else { path.trim_end_matches('/') };
        open.push((column, folder.chars().take(400).collect()));
    }
    // One name above all the rest is usually what the checkout is called.
    let is_sole_root = |root: &str| {
        !root.trim_end_matches('/').contains('/') && found.iter().all(|entry| entry.path.starts_with(root))
    };
    let skipped = usize::from(found.first().is_some_and(|root| is_sole_root(&root.path)));
    found.split_off(skipped)
}

/// The column at which a line's name starts, and the name.
fn entry(line: &str) -> Option<(usize, &str)> {
    let is_drawing = |c: char| c.is_whitespace() || "|`+-".contains(c) || !(c.is_ascii() || c.is_alphanumeric());
    let rest = line.trim_start_matches(is_drawing);
    let name = rest.split_whitespace().next().filter(|name| !name.starts_with('#') && !name.starts_with("//"))?;
    Some((line[..line.len() - rest.len()].chars().count(), name))
}
