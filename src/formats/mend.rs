//! Replacing a path in a text, and writing the change as git would.

/// Replaces `old` on the given lines, wherever it is a whole path and not part of a longer one.
pub fn replace_path(text: &str, lines: &[u32], old: &str, new: &str) -> String {
    let in_path = |c: char| c.is_alphanumeric() || "/_-".contains(c);
    let mut mended = String::with_capacity(text.len());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let mut from = 0;
        for (at, _) in line.match_indices(old).filter(|_| lines.contains(&number) && !old.is_empty()) {
            let (before, after) = (&line[..at], &line[at + old.len()..]);
            // `./` belongs to the same path, and a full stop may just end the sentence.
            let starts = !before.strip_suffix("./").unwrap_or(before).ends_with(|c| in_path(c) || c == '.');
            let ends = !after.strip_prefix('.').unwrap_or(after).starts_with(in_path);
            if starts && ends {
                mended.extend([&line[from..at], new]);
                from = at + old.len();
            }
        }
        mended.push_str(&line[from..]);
    }
    mended
}

/// A unified diff of one file; empty if nothing changed.
pub fn diff(path: &str, before: &str, after: &str) -> String {
    if before == after {
        return String::new();
    }
    let [old, new] = ["a", "b"].map(|side| quoted(&format!("{side}/{path}")));
    let [before, after] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let hunks =
        similar::TextDiff::configure().newline_terminated(true).diff_slices(&before, &after).unified_diff().to_string();
    format!("diff --git {old} {new}\n--- {old}\n+++ {new}\n{hunks}")
}

/// git's C-style quoting, for a name that needs it.
fn quoted(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    if name.bytes().all(is_plain) {
        return name.to_owned();
    }
    let escaped = name.bytes().map(|byte| {
        if is_plain(byte) || byte == b' ' { char::from(byte).to_string() } else { format!("\\{byte:03o}") }
    });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_on_the_named_lines_change() {
        let text = "`a/b.ts`, ./a/b.ts, x/a/b.ts, ../a/b.ts, a/b.tsx, a/b.ts.map and a/b.ts.\r\na/b.ts\n";
        assert_eq!(
            replace_path(text, &[1], "a/b.ts", "c.ts"),
            "`c.ts`, ./c.ts, x/a/b.ts, ../a/b.ts, a/b.tsx, a/b.ts.map and c.ts.\r\na/b.ts\n"
        );
    }
}
