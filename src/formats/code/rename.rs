//! The name that an edit put in the place of another.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::word::{is_upper_case, parts};

/// A name that is on more lines than this shows what became of it on the first of them.
const MAX_LINES: usize = 30;
const LITERALS: &[&str] = &["true", "false", "True", "False", "null", "nil", "None", "undefined"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Renamed {
    pub name: String,
    /// More speaks for it than one line that looks alike.
    pub is_certain: bool,
}

/// The one new name that stands where `name` stood, on a line that is otherwise the same and is followed by the same.
pub fn renamed(old: &str, new: &str, name: &str) -> Option<Renamed> {
    let joins = |c: char| c.is_alphanumeric() || c == '_' || (c == '-' && !name.contains(char::is_uppercase));
    let is_part = |c: char| joins(c) || (":.".contains(c) && name.contains(c));
    let places = |text: &str, word: &str| {
        let is_whole = |&at: &usize| !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins);
        text.match_indices(word).map(|(at, _)| at).find(is_whole)
    };
    let [old_lines, new_lines] = [old, new].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    // For each candidate: on how many lines it stands, and the most text that stayed the same around it.
    let mut votes = FxHashMap::<&str, (usize, usize)>::default();
    let with_name = old_lines.iter().enumerate().filter_map(|(row, line)| Some((row, line, places(line, name)?)));
    for (row, line, at) in with_name.take(MAX_LINES) {
        let before = &line[..at];
        for (new_row, candidate) in new_lines.iter().enumerate() {
            let Some(rest) = candidate.strip_prefix(before) else { continue };
            let other = rest[..rest.find(|c| !is_part(c)).unwrap_or(rest.len())].trim_end_matches([':', '.']);
            let is_replaced = |old: &str, new: &str| old.replace(name, other) == new || old == new;
            let next =
                [old_lines.get(row + 1), new_lines.get(new_row + 1)].map(|line| line.copied().unwrap_or_default());
            // A comma comes and goes with a line's place in a list.
            let is_alike = || is_replaced(line.trim_end_matches(','), candidate.trim_end_matches(','));
            if other.len() > 1
                && other != name
                && is_alike()
                && is_replaced(next[0], next[1])
                && places(old, other).is_none()
            {
                let vote = votes.entry(other).or_default();
                *vote = (vote.0 + 1, vote.1.max(line.len() - name.len() + next[0].len()));
            }
        }
    }
    let mut candidates = votes.into_iter();
    let (other, (lines, same)) = candidates.next().filter(|_| candidates.next().is_none())?;
    let is_akin = parts(name).iter().any(|part| parts(other).contains(part));
    // A use of a constant may have given way to its value.
    let is_value = LITERALS.contains(&other) || (is_upper_case(name) && !is_upper_case(other) && !is_akin);
    (!is_value).then(|| Renamed { name: other.to_owned(), is_certain: lines > 1 || is_akin || same >= 12 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_name_must_stand_where_the_old_one_stood() {
        let name = |old, new| renamed(old, new, "get_card").map(|renamed| renamed.name);
        let old = "def get_card(id):\n    return cards[id]\n";
        assert_eq!(name(old, "def fetch(id):\n    return cards[id]\n").as_deref(), Some("fetch"));
        assert_eq!(name(old, "def get_user(id):\n    return users[id]\n"), None);
        assert_eq!(name(old, "def a1(id):\n    return cards[id]\ndef a2(id):\n    return cards[id]\n"), None);
    }

    #[test]
    fn a_value_is_no_new_name() {
        let name = |new| renamed("start(MAX_BOATS, quay);\n", new, "MAX_BOATS").map(|renamed| renamed.name);
        assert_eq!(name("start(BOAT_LIMIT, quay);\n").as_deref(), Some("BOAT_LIMIT"));
        assert_eq!([name("start(false, quay);\n"), name("start(size, quay);\n")], [None, None]);
    }
}
