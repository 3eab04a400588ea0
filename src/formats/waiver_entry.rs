//! Writing a waiver into the text of `driftbook.toml`, and leaving the rest of that text alone.

use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::text::{line_end, to_lf};
use super::{Malformed, project_config};
use crate::model::{Day, Waiver};

/// The text with this waiver in it: added at the end, or in the place of one for the same finding.
pub fn put(text: &str, waiver: &Waiver, today: Day) -> Result<String, Malformed> {
    let (end, plain) = (line_end(text), to_lf(text));
    project_config::parse(&plain)?;
    let mut document: DocumentMut =
        plain.parse().map_err(|error: toml_edit::TomlError| Malformed::new(1, error.message()))?;
    let key = document
        .iter()
        .map(|(key, _)| key)
        .find(|key| key.eq_ignore_ascii_case("waiver"))
        .unwrap_or("waiver")
        .to_owned();
    let mut entry = Table::new();
    fill(&mut entry, waiver, today);

    let entries: Vec<&mut dyn TableLike> = match document.get_mut(&key) {
        Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|table| table as &mut dyn TableLike).collect(),
        Some(Item::Value(Value::Array(values))) => {
            values.iter_mut().filter_map(|value| Some(value.as_inline_table_mut()? as &mut dyn TableLike)).collect()
        }
        Some(_) => return Err(Malformed::new(1, "`waiver` must be a list: write each entry under `[[waiver]]`")),
        None => Vec::new(),
    };
    if let Some(same) = entries.into_iter().find(|entry| is_for(&**entry, waiver)) {
        fill(same, waiver, today);
    } else if let Some(values) = document.get_mut(&key).and_then(Item::as_array_mut) {
        values.push(entry.into_inline_table());
    } else {
        // Appended as text: the document would put a new table above the file's closing comments.
        let gap = if plain.is_empty() || plain.ends_with("\n\n") {
            ""
        } else if plain.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        return Ok(text.to_owned() + &format!("{gap}[[{key}]]\n{entry}").replace('\n', end));
    }
    Ok(document.to_string().replace('\n', end))
}

fn is_for(entry: &dyn TableLike, waiver: &Waiver) -> bool {
    let text =
        |name: &str| entry.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).and_then(|(_, item)| item.as_str());
    (text("rule"), text("path"), text("subject"))
        == (Some(waiver.rule.name), waiver.path.as_deref(), Some(&waiver.subject))
}

fn fill(entry: &mut dyn TableLike, waiver: &Waiver, today: Day) {
    // On one line, so that converting the file's line ends cannot change the text.
    let text = |text: &str| {
        serde_json::to_string(text).ok().and_then(|quoted| quoted.parse().ok()).unwrap_or_else(|| Value::from(text))
    };
    let date = |day: Day| day.to_string().parse().unwrap_or_else(|_| Value::from(day.to_string()));
    let fields = [
        ("rule", Some(text(waiver.rule.name))),
        ("path", waiver.path.as_deref().map(text)),
        ("subject", Some(text(&waiver.subject))),
        ("reason", Some(text(&waiver.reason))),
        ("date", Some(date(today))),
        ("until", waiver.until.map(date)),
    ];
    for (name, value) in fields {
        let key =
            entry.iter().map(|(key, _)| key).find(|key| key.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned();
        match (value, entry.get_mut(&key).and_then(Item::as_value_mut)) {
            (Some(mut value), Some(old)) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            (Some(value), None) => drop(entry.insert(&key, Item::Value(value))),
            (None, _) => drop(entry.remove(&key)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Rule;

    const TODAY: Day = Day::constant(2026, 6, 30);

    fn waiver(reason: &str) -> Waiver {
        Waiver {
            rule: Rule::ADDED,
            path: Some("a\"b.md".into()),
            subject: "x\n'''\u{7f}".into(),
            reason: reason.into(),
            until: Some(TODAY),
            line: 0,
        }
    }

    #[test]
    fn any_file_keeps_its_text_and_gains_one_waiver() {
        for before in ["", "# Ours.", "# Ours.\r\n[thresholds]\r\ncommits = 5 # few\r\n", "waiver = [] # none yet\n"] {
            let once = put(before, &waiver("first"), TODAY).unwrap();
            assert!(once.starts_with(before) || once.ends_with("# none yet\n"), "{once}");
            let twice = put(&once, &waiver("second"), TODAY).unwrap();
            assert_eq!(twice, once.replace("first", "second"));
            let config = project_config::parse(&to_lf(&twice)).unwrap();
            assert_eq!(
                config.waivers.iter().map(|read| Waiver { line: 0, ..read.clone() }).collect::<Vec<_>>(),
                [waiver("second")]
            );
            assert_eq!(config.warnings, []);
        }
    }
}
