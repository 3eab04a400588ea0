//! Pages that came with files copied from another project. Their links lead to what was left behind, and never worked here.

use crate::formats::{layout, paths};
use crate::mentions::document::Purpose;
use crate::mentions::facts::Case;

#[rustfmt::skip]
const DEPENDENCY_FOLDERS: &[&str] = &[
    "deps", "dependencies", "Dependencies", "external", "externals", "extern", "contrib",
];
const LICENCES: [&str; 5] = ["LICENSE", "LICENSE.md", "LICENSE.txt", "LICENSE-APACHE.txt", "COPYING"];

/// A project that is copied whole brings its licence along.
pub fn came_with_a_licence(case: Case) -> bool {
    let document = case.document;
    document.purpose.is_none()
        && !document.is_sample()
        && is_under_a_folder_with(case, &LICENCES)
        && (layout::is_in(&document.path, DEPENDENCY_FOLDERS)
            || (case.scene.blind_spot().is_none() && case.past.version_count() == 1))
}

/// git-subrepo leaves this file in each folder that it pulls from another repository.
pub fn is_in_a_subrepo(case: Case) -> bool {
    is_under_a_folder_with(case, &[".gitrepo"])
}

/// The project's root does not count.
fn is_under_a_folder_with(Case { document, files, .. }: Case, names: &[&str]) -> bool {
    let has_one = |folder: &str| names.iter().any(|name| files.has_file(&paths::child(folder, name)));
    paths::ancestors(&document.path).any(|folder| !folder.is_empty() && has_one(folder))
}

/// Test data, packages and a tool's settings are copied a folder at a time. `link` is one that leads nowhere.
pub fn came_with_its_folder(case: Case, link: &str) -> bool {
    let Case { document, files, .. } = case;
    let (depth, is_test) = (document.path.matches('/').count(), layout::is_test(&document.path));
    let climbs_out = layout::is_readme(&document.path) && link.starts_with("../../");
    let is_copied = match document.purpose {
        None if depth > 2 => is_test || document.path.starts_with('.') || climbs_out,
        None => is_test && depth > 1,
        Some(Purpose::Memory) => is_test && depth > 2,
        Some(_) => false,
    };
    is_copied && files.namesakes(paths::file_name(link)).living.is_empty()
}
