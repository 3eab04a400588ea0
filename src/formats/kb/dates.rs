//! Days as tables and web pages spell them. `01/02/2026` is never guessed at.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::model::Day;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

static DAY: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?<y1>[0-9]{4})[-/.](?<m1>[0-9]{1,2})[-/.](?<d1>[0-9]{1,2})",
        r"(?<d2>[0-9]{1,2})(?:st|nd|rd|th)?[ -](?<m2>[a-z]{3,9})\.?,?[ -](?<y2>[0-9]{4})",
        r"(?<m3>[a-z]{3,9})\.? (?<d3>[0-9]{1,2})(?:st|nd|rd|th)?,? (?<y3>[0-9]{4})",
    ];
    pattern(&format!(r"(?i-u)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:{})", forms.join("|")))
});

/// The day that a text starts with.
pub fn leading_day(text: &str) -> Option<Day> {
    if let Ok(day) = text.parse() {
        return Some(day);
    }
    let found = DAY.captures(text)?;
    let part = |names: [&str; 3]| names.into_iter().find_map(|name| found.name(name)).map(|part| part.as_str());
    let month = part(["m1", "m2", "m3"])?.to_ascii_lowercase();
    let named = || (1..).zip(MONTHS).find(|(_, name)| month.starts_with(name)).map(|(number, _)| number);
    let month = month.parse().ok().or_else(named)?;
    Day::new(part(["y1", "y2", "y3"])?.parse().ok()?, month, part(["d1", "d2", "d3"])?.parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unambiguous_spellings_only() {
        for text in
            ["2026-05-01", "2026/5/1", "2026-05-01T23:00:00Z", "1st May 2026", "Fri, May 1, 2026.", "01-May-2026"]
        {
            assert_eq!(leading_day(text), Some(Day::constant(2026, 5, 1)), "{text}");
        }
        for text in ["01/05/2026", "2026-02-30", "May 2026", "soon", "é"] {
            assert_eq!(leading_day(text), None, "{text}");
        }
    }
}
