//! A module of Python whose file or folder is gone.
//!
//! `harbour.berths` is `harbour/berths.py` or `harbour/berths/` under a root: a folder from which imports count.

use super::{Suspect, unknown};
use crate::formats::code::{self, Renamed};
use crate::formats::{layout, paths};
use crate::mentions::facts::{Case, has_words};
use crate::mentions::kinds::moved_out;
use crate::mentions::reason::Reason;
use crate::mentions::ruling::Ruling;
use crate::model::MentionKind;

/// The last is a folder's. A stub stands for a native module.
const ENDINGS: [&str; 4] = [".py", ".pyi", ".pyx", ""];
/// How much of the line after the module is read for the names that it imports, in bytes.
const LINE: usize = 400;

pub(super) fn find(case: Case) -> Result<Suspect, Ruling> {
    let (files, end) = (case.files, case.mention.text.replace('.', "/"));
    let candidates = ENDINGS.map(|ending| files.namesakes(&format!("{end}{ending}")));
    let is_manuals = |path: &str| layout::extension(path).is_none() && layout::is_in(path, &["docs", "doc"]);
    if let Some(path) = candidates.iter().flat_map(|found| &found.living).find(|path| !is_manuals(path)) {
        return Err(Ruling::at(Reason::Defined, path));
    }
    let was_package = |folder: &str| files.was_ever(&paths::child(folder, "__init__.py"));
    let root_of = |path: &'_ str| path[..path.rfind(&end).unwrap_or_default()].trim_end_matches('/').to_owned();
    let was_the_module = |path: &&str| {
        let root = root_of(path);
        // A folder inside a package is no root, and `integrations/django/` need not be Django.
        let is_root = !paths::ancestors(&paths::child(&root, top(case))).any(was_package)
            && (["", "src"].contains(&paths::file_name(&root)) || was_package(&paths::child(&root, top(case))));
        is_root && (path.ends_with(".py") || was_package(path)) && !is_aside(case, path)
    };
    let moment_of = |path: &str| files.lost_at(&[path]);
    let lost = candidates.iter().filter_map(|found| found.last_lost.as_deref()).filter(was_the_module);
    let path = lost.max_by_key(|path| moment_of(path)).ok_or_else(|| unknown(case, has_top_package(case)))?;
    Ok(Suspect {
        case,
        path: path.to_owned(),
        moment: moment_of(path),
        successor: successor(case, path, &root_of(path)),
    })
}

fn top<'a>(case: Case<'a>) -> &'a str {
    case.mention.text.split('.').next().unwrap_or_default()
}

fn has_top_package(case: Case) -> bool {
    !case.files.namesakes(top(case)).living.is_empty()
}

fn is_aside(case: Case, path: &str) -> bool {
    layout::is_foreign(path) || layout::is_test(path) || !case.speaks_for(path)
}

/// The module that a lost file or folder has become.
fn successor(case: Case, old: &str, old_root: &str) -> Option<Renamed> {
    let files = case.files;
    let new = files.later_names(old).pop().filter(|new| files.has(new) && !is_aside(case, new))?;
    let is_at_home = paths::below(&paths::child(old_root, top(case)), &new).is_some() && top(case) != "src";
    let outermost = paths::ancestors(&new).filter(|folder| files.has_file(&paths::child(folder, "__init__.py")));
    let root = match outermost.filter(|folder| paths::file_name(folder) != "src").last() {
        Some(package) if !is_at_home => paths::parent(package),
        _ => old_root,
    };
    let name = paths::below(root, &new)?.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
    let is_certain = is_at_home && paths::file_name(&new) == paths::file_name(old) && takes_only_from(case, &new);
    code::is_full_name(&name).then_some(Renamed { name, is_certain })
}

/// Whether the line needs no other change, and the new file has all that the line imports. After a plain `import`, the
/// lines below spell the module out too.
fn takes_only_from(case: Case, file: &str) -> bool {
    let (before, after) = case.page.around(case.mention, LINE);
    let Some(names) = after.strip_prefix(" import ") else {
        return before.ends_with("-m ") || after.starts_with(" as ");
    };
    let text = case.files.parsed(file, str::to_owned).ok().flatten();
    let mut names = names.split(['#', '`']).take(1).flat_map(|names| names.split(','));
    text.is_some_and(|text| {
        names.all(|name| {
            name.split_whitespace()
                .next()
                .is_some_and(|name| name != "(" && has_words(&text, name, MentionKind::Symbol))
        })
    })
}

/// A package that went whole, or with an edit of a manifest, may be installed from elsewhere now.
pub(super) fn may_be_installed(&Suspect { case, ref path, moment, .. }: &Suspect) -> bool {
    let is_a_package = !path.ends_with(".py") || !case.files.has(paths::parent(path));
    !has_top_package(case)
        || moved_out::went_with_its_package(case, path, moment)
        || (is_a_package && case.past.touched_at(moment).has_manifest)
}
