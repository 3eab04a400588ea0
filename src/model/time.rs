//! Instants to the second, in UTC, and how spans and counts are worded.

use std::fmt;
use std::str::FromStr;

use jiff::{Timestamp, tz::Offset};

use super::{Error, serde_as_text};

pub type Day = jiff::civil::Date;

const DAY: i64 = 86_400;
/// 9999-12-30, inside what jiff can print. Commits can claim any date.
const LATEST: i64 = 253_402_128_000;

/// Written as `YYYY-MM-DDTHH:MM:SSZ`, so text order is time order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    pub fn from_unix(seconds: i64) -> Self {
        Self(seconds.clamp(0, LATEST))
    }

    pub fn start_of(day: Day) -> Self {
        Self::from_unix(day.duration_since(Day::constant(1970, 1, 1)).as_secs())
    }

    pub fn unix(self) -> i64 {
        self.0
    }

    pub fn day(self) -> Day {
        Offset::UTC.to_datetime(self.timestamp()).date()
    }

    /// Whole days from `earlier` to this time; negative if it is in fact later.
    pub fn days_since(self, earlier: Self) -> i64 {
        (self.0 - earlier.0).div_euclid(DAY)
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_second(self.0).unwrap_or_default()
    }
}

impl From<std::time::SystemTime> for Time {
    fn from(time: std::time::SystemTime) -> Self {
        let since = time.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
        Self::from_unix(since.as_secs().try_into().unwrap_or(LATEST))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.timestamp().fmt(f)
    }
}

/// Reads RFC 3339, offsets without a colon, a time with no zone (as UTC) and a bare date.
impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        text.parse::<Timestamp>()
            .or_else(|_| Offset::UTC.to_timestamp(text.parse()?))
            .map(|time| Self::from_unix(time.as_second()))
            .map_err(|_| Error::new(format!("`{text}` is not a time such as 2026-06-30T12:00:00Z or 2026-06-30")))
    }
}

serde_as_text!(Time);

/// "1 file", "2 files".
pub fn count<N: fmt::Display>(number: N, noun: &str) -> String {
    let number = number.to_string();
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        _ if number == "1" => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ies"),
        None if noun.ends_with(['x', 's']) || noun.ends_with("ch") => format!("{number} {noun}es"),
        None => format!("{number} {noun}s"),
    }
}

/// A span as people say it: "3 days", "7 months", "2 years".
pub fn span_of_days(days: i64) -> String {
    match days {
        ..1 => "under a day".into(),
        1..60 => count(days, "day"),
        60..730 => count((days * 12 / 365).max(2), "month"),
        _ => count(days / 365, "year"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_time_is_the_same_instant() {
        for text in ["2026-06-30T00:00:00Z", "2026-06-30T02:00:00+0200", "2026-06-30 00:00:00.7", "2026-06-30"] {
            assert_eq!(text.parse::<Time>().unwrap().to_string(), "2026-06-30T00:00:00Z", "{text}");
        }
        assert!("soon".parse::<Time>().is_err());
    }

    #[test]
    fn wild_commit_dates_stay_printable() {
        assert_eq!(Time::from_unix(i64::MAX).to_string(), "9999-12-30T00:00:00Z");
        assert_eq!(Time::from_unix(-5).to_string(), "1970-01-01T00:00:00Z");
    }

    #[test]
    fn plurals() {
        let words = [count(1, "entry"), count(2, "entry"), count(0, "day"), count(3, "fix")];
        assert_eq!(words, ["1 entry", "2 entries", "0 days", "3 fixes"]);
    }
}
