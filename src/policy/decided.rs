//! Whether a run really checked a finding, so that its absence means that it is fixed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::globs::Globs;
use crate::formats::paths;
use crate::model::{Basis, Coverage, CoverageStatus, Finding, Rule, Run, Target, Undecided, nfc};

pub struct Decided {
    rules: FxHashMap<Rule, Reach>,
    saw_work_tree: bool,
}

/// How far one rule's check went.
struct Reach {
    target: Option<Target>,
    decides: bool,
    excluded: Vec<String>,
    compiled: std::cell::OnceCell<Option<Globs>>,
    subjects: FxHashSet<String>,
    paths: FxHashSet<String>,
}

impl Decided {
    pub fn by(run: &Run) -> Self {
        Self::new(&run.coverage, run.saw_work_tree)
    }

    pub fn new(coverage: &[Coverage], saw_work_tree: bool) -> Self {
        Self { rules: coverage.iter().map(|coverage| (coverage.rule, Reach::new(coverage))).collect(), saw_work_tree }
    }

    /// What the rule was pointed at in this run.
    pub fn target(&self, rule: Rule) -> Option<&Target> {
        self.rules.get(&rule)?.target.as_ref()
    }

    /// `target` is what the rule was pointed at when the finding was seen.
    pub fn covers_finding(&self, finding: &Finding, target: Option<&Target>) -> bool {
        self.covers(finding.rule, finding.path.as_deref(), &finding.subject, finding.basis, target)
    }

    pub fn covers(&self, rule: Rule, path: Option<&str>, subject: &str, basis: Basis, target: Option<&Target>) -> bool {
        let Some(reach) = self.rules.get(&rule) else { return false };
        reach.decides
            && (basis == Basis::Git || self.saw_work_tree)
            && Target::answers_for(reach.target.as_ref(), target)
            && !reach.subjects.contains(&*nfc(subject))
            && !path.is_some_and(|path| reach.leaves_out(&nfc(path)))
    }
}

impl Reach {
    fn new(coverage: &Coverage) -> Self {
        let (mut subjects, mut paths) = (FxHashSet::default(), FxHashSet::default());
        for undecided in &coverage.scope.undecided {
            match undecided {
                Undecided::Subject(subject) => subjects.insert(nfc(subject).into_owned()),
                Undecided::Path(path) => paths.insert(nfc(path.trim_end_matches('/')).into_owned()),
            };
        }
        let decides = match coverage.status {
            CoverageStatus::Checked => true,
            CoverageStatus::Partial => !coverage.scope.undecided.is_empty(),
            CoverageStatus::NotChecked => false,
        };
        Self {
            target: coverage.scope.target.clone(),
            decides,
            excluded: coverage.scope.excluded.clone(),
            compiled: Default::default(),
            subjects,
            paths,
        }
    }

    fn leaves_out(&self, path: &str) -> bool {
        let globs = self.compiled.get_or_init(|| Globs::new(self.excluded.clone()).ok());
        globs.as_ref().is_none_or(|globs| globs.matches(path))
            || std::iter::once(path).chain(paths::ancestors(path)).any(|path| self.paths.contains(path))
    }
}
