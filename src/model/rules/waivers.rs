//! The rule that keeps `driftbook.toml` tidy.

use crate::model::Severity;

rules! {
    UNUSED_WAIVER {
        name: "unused-waiver",
        severity: Severity::Info,
        summary: "A waiver matches nothing",
        detail: "The waived rule and subject were checked, and the finding is gone. A waiver whose rule was skipped, \
                 disabled or left undecided is not reported.",
        fix: "Delete the waiver from driftbook.toml.",
    }
}
