//! Folder diagrams, as `tree` prints them or as people indent them.

use super::path_shape;
use crate::formats::paths;

const BRANCHES: [&str; 5] = ["├─", "└─", "|--", "`--", "+--"];

pub fn is_diagram(lines: &[&str]) -> bool {
    let names: Vec<_> = lines.iter().filter_map(|line| entry(line)).map(|(_, name)| name).collect();
    let is_listing =
        names.len() >= 2 && names[0].ends_with('/') && names.iter().all(|name| path_shape::in_code(name).is_some());
    is_listing || lines.iter().any(|line| BRANCHES.iter().any(|branch| line.contains(branch)))
}

/// Each entry's row, and its path from the diagram's root.
pub fn entries(lines: &[&str]) -> Vec<(usize, String)> {
    let (mut found, mut open) = (Vec::new(), Vec::<(usize, String)>::new());
    for (row, line) in lines.iter().enumerate() {
        let Some((column, name)) = entry(line) else { continue };
        open.truncate(open.partition_point(|(outer, _)| *outer < column));
        let path = paths::child(open.last().map_or("", |(_, folder)| folder), name);
        // `[step]` heads a flow chart, and is no folder.
        let is_sketch = path.starts_with('[');
        if path_shape::in_code(name).is_some() && path_shape::in_code(&path).is_some() && !is_sketch {
            found.push((row, path.clone()));
        }
        let folder = if name == "." { "" } else { path.trim_end_matches('/') };
        open.push((column, folder.chars().take(400).collect()));
    }
    // One name above all the rest is usually what the checkout is called.
    let is_sole_root =
        |root: &str| !root.trim_end_matches('/').contains('/') && found.iter().all(|(_, path)| path.starts_with(root));
    let skipped = usize::from(found.first().is_some_and(|(_, root)| is_sole_root(root)));
    found.split_off(skipped)
}

/// The column at which a line's name starts, and the name.
fn entry(line: &str) -> Option<(usize, &str)> {
    let is_drawing = |c: char| c.is_whitespace() || "|`+-".contains(c) || !(c.is_ascii() || c.is_alphanumeric());
    let rest = line.trim_start_matches(is_drawing);
    let name = rest.split_whitespace().next().filter(|name| !name.starts_with('#') && !name.starts_with("//"))?;
    Some((line[..line.len() - rest.len()].chars().count(), name))
}
