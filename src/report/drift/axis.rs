//! A true time axis. Places on it are percentages, so that a chart stretches to any width and its text does not.

use std::fmt;

use crate::model::{Day, Time};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const MOST_TICKS: i64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Percent(pub f64);

impl Percent {
    pub const END: Self = Self(100.0);

    pub fn of(part: i64, whole: i64) -> Self {
        Self((part as f64 * 10_000.0 / whole.max(1) as f64).round().clamp(0.0, 10_000.0) / 100.0)
    }

    pub fn until(self, end: Self) -> Self {
        Self((end.0 - self.0).max(0.0))
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.2}%", self.0)
    }
}

/// The narrowest screen that has room for a label. The style sheet hides it on narrower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Screen {
    Phone,
    Tablet,
    Desktop,
}

impl Screen {
    /// The least width of the plot on it, in pixels.
    fn plot_width(self) -> f64 {
        match self {
            Self::Phone => 230.0,
            Self::Tablet => 520.0,
            Self::Desktop => 860.0,
        }
    }
}

#[derive(Debug)]
pub struct Label {
    pub x: Percent,
    pub text: String,
    pub screen: Screen,
}

impl Label {
    /// Near an edge, text grows inwards.
    pub fn anchor(&self) -> &'static str {
        let half = self.width() / 2.0 / self.screen.plot_width() * 100.0;
        match self.x.0 {
            x if x < half => "start",
            x if x > 100.0 - half => "end",
            _ => "middle",
        }
    }

    /// A generous guess, since the reader's font is unknown.
    fn width(&self) -> f64 {
        unicode_width::UnicodeWidthStr::width(&*self.text) as f64 * 7.0
    }

    fn collides(&self, other: &Self, screen: Screen) -> bool {
        let extent = |label: &Self| {
            let before = match label.anchor() {
                "start" => 0.0,
                "end" => label.width(),
                _ => label.width() / 2.0,
            };
            let left = label.x.0 / 100.0 * screen.plot_width() - before;
            (left, left + label.width() + 14.0)
        };
        let (ours, theirs) = (extent(self), extent(other));
        ours.0 < theirs.1 && theirs.0 < ours.1
    }
}

/// Labels as many of the candidates as each screen has room for. Earlier ones win.
pub fn fit(candidates: &[(Percent, String)]) -> Vec<Label> {
    let mut placed: Vec<Label> = Vec::new();
    for screen in [Screen::Phone, Screen::Tablet, Screen::Desktop] {
        for (x, text) in candidates {
            let label = Label { x: *x, text: text.clone(), screen };
            if !placed.iter().any(|other| label.collides(other, screen)) {
                placed.push(label);
            }
        }
    }
    placed
}

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub start: Time,
    pub end: Time,
}

impl Axis {
    /// It runs a little past `last`, so that the latest state has a width.
    pub fn new(start: Time, last: Time) -> Self {
        let room = ((last.unix() - start.unix()) / 40).max(1);
        Self { start: start.min(last), end: Time::from_unix(last.unix() + room) }
    }

    pub fn seconds(self) -> i64 {
        (self.end.unix() - self.start.unix()).max(1)
    }

    pub fn x(self, time: Time) -> Percent {
        Percent::of(time.unix() - self.start.unix(), self.seconds())
    }

    pub fn holds(self, time: Time) -> bool {
        (self.start..=self.end).contains(&time)
    }

    /// Labels at round times, evenly thinned on narrower screens. One at an edge would hang over it.
    pub fn ticks(self) -> Vec<Label> {
        let mut ticks = self.round_times();
        ticks.retain(|(time, _)| (3.0..97.0).contains(&self.x(*time).0));
        let stride = ticks.len().div_ceil(3).max(1);
        let screen = |at: usize| match at % stride {
            0 => Screen::Phone,
            _ if ticks.len() <= 6 || (stride.is_multiple_of(2) && at.is_multiple_of(2)) => Screen::Tablet,
            _ => Screen::Desktop,
        };
        let labels = ticks.iter().enumerate();
        labels.map(|(at, (time, text))| Label { x: self.x(*time), text: text.clone(), screen: screen(at) }).collect()
    }

    fn round_times(self) -> Vec<(Time, String)> {
        let fits = |step: i64| self.seconds() / step < MOST_TICKS;
        let labelled = |time: Time, format| (time, time.timestamp().strftime(format).to_string());
        let short = [2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY];
        if let Some(step) = short.into_iter().find(|&step| fits(step)) {
            // The epoch was a Thursday, and weeks begin on Monday.
            let offset = if step >= 7 * DAY { 4 * DAY } else { 0 };
            let times = ((self.start.unix() - offset) / step..).map(|at| Time::from_unix(at * step + offset));
            let inside = times.take(MOST_TICKS as usize + 2).filter(|&time| self.holds(time));
            return inside
                .map(|time| labelled(time, if time.unix() % DAY == 0 { "%-d %b" } else { "%H:%M" }))
                .collect();
        }
        let months = [1, 2, 3, 6, 12, 24, 60, 120].into_iter().find(|&months| fits(months * 30 * DAY)).unwrap_or(1200);
        let number = |time: Time| i64::from(time.day().year()) * 12 + i64::from(time.day().month()) - 1;
        let firsts = (number(self.start)..=number(self.end)).filter(|month| month % months == 0);
        let times = firsts.filter_map(|month| Day::new((month / 12) as i16, (month % 12 + 1) as i8, 1).ok());
        let inside = times.map(Time::start_of).filter(|&time| self.holds(time));
        inside.map(|time| labelled(time, if months < 12 { "%b ’%y" } else { "%Y" })).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(start: &str, last: &str) -> Vec<String> {
        Axis::new(start.parse().unwrap(), last.parse().unwrap()).ticks().into_iter().map(|tick| tick.text).collect()
    }

    #[test]
    fn ticks_fall_on_round_times() {
        assert_eq!(ticks("2026-01-05T22:30:00Z", "2026-01-06T03:40:00Z")[..3], ["23:00", "6 Jan", "01:00"]);
        assert_eq!(ticks("2026-01-01", "2026-01-25"), ["5 Jan", "12 Jan", "19 Jan"]);
        assert_eq!(ticks("2025-02-10", "2026-11-01")[..2], ["Apr ’25", "Jul ’25"]);
        assert_eq!(ticks("1970-01-01", "2026-01-01"), ["1980", "1990", "2000", "2010", "2020"]);
    }

    #[test]
    fn crowded_labels_wait_for_a_wider_screen_or_are_left_out() {
        let candidates = [50.0, 50.1, 57.0, 70.0, 90.0].map(|x| (Percent(x), "v1.0.0".to_owned()));
        let placed: Vec<_> = fit(&candidates).iter().map(|label| (label.x.0, label.screen)).collect();
        assert_eq!(
            placed,
            [(50.0, Screen::Phone), (90.0, Screen::Phone), (70.0, Screen::Tablet), (57.0, Screen::Desktop)]
        );
    }
}
