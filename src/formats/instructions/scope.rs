//! The patterns that say which files a rule is for.
//!
//! They are read by line, since Cursor writes `globs: *.ts, src/**`, which is not YAML.

use super::listed;
use crate::formats::markdown;
use crate::formats::session_config::Item;
use crate::formats::yaml::Frontmatter;

pub fn patterns(front: Frontmatter) -> Vec<Item> {
    let (mut found, mut is_open) = (Vec::new(), false);
    for (line, text) in (front.first_line..).zip(front.text.lines()) {
        let values = match text.split_once(':').filter(|_| text.starts_with(char::is_alphabetic)) {
            Some((key, value)) => {
                is_open = listed("paths globs applyto", &key.trim().to_lowercase());
                value
            }
            None => text.trim_start().strip_prefix("- ").unwrap_or(text),
        };
        if is_open {
            found.extend(split(values).map(|text| Item { text: text.to_owned(), line }));
        }
    }
    found
}

fn split(values: &str) -> impl Iterator<Item = &str> {
    let values = markdown::without_comment(values);
    let values = values.strip_prefix('[').unwrap_or(values);
    let values = values
        .strip_suffix(']')
        .filter(|rest| rest.matches('[').count() == rest.matches(']').count())
        .unwrap_or(values);
    let mut braces = 0;
    let separates = move |c| {
        braces += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && braces <= 0
    };
    values
        .split(separates)
        .map(|value| value.trim().trim_matches(['"', '\'']))
        .filter(|value| !listed(" null ~ | > |- >-", value))
}
