//! A tally is a number of findings for each severity.

use std::fmt;
use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::model::Severity;

pub const WORST_FIRST: [Severity; 5] =
    [Severity::Critical, Severity::High, Severity::Medium, Severity::Low, Severity::Info];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub critical: i64,
    pub high: i64,
    pub medium: i64,
    pub low: i64,
    pub info: i64,
}

/// How much a verdict should worry its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Tone {
    Good,
    Warn,
    Bad,
}

impl Tally {
    pub fn of(self, severity: Severity) -> i64 {
        match severity {
            Severity::Critical => self.critical,
            Severity::High => self.high,
            Severity::Medium => self.medium,
            Severity::Low => self.low,
            Severity::Info => self.info,
        }
    }

    pub fn total(self) -> i64 {
        self.at_least(Severity::Info)
    }

    pub fn at_least(self, least: Severity) -> i64 {
        WORST_FIRST.into_iter().filter(|&severity| severity >= least).map(|severity| self.of(severity)).sum()
    }

    /// The severities that it has, worst first.
    pub fn parts(self) -> Vec<(Severity, i64)> {
        WORST_FIRST.into_iter().map(|severity| (severity, self.of(severity))).filter(|part| part.1 != 0).collect()
    }

    pub fn tone(self) -> Tone {
        match (self.at_least(Severity::High), self.at_least(Severity::Low)) {
            (1.., _) => Tone::Bad,
            (_, 1..) => Tone::Warn,
            _ => Tone::Good,
        }
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            critical: self.critical + other.critical,
            high: self.high + other.high,
            medium: self.medium + other.medium,
            low: self.low + other.low,
            info: self.info + other.info,
        }
    }
}

/// "2 high, 1 low".
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts: Vec<_> = self.parts().iter().map(|(severity, number)| format!("{number} {severity}")).collect();
        f.pad(&parts.join(", "))
    }
}
