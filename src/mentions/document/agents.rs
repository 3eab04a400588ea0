//! The files that agent tools load, in one table.

use super::Purpose::{self, Memory, Routine, Rule, Settings};
use crate::formats::{layout, paths};

/// The memory files that `claude-md-audit` reads, in any folder.
pub const MEMORY_FILES: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];

/// Each place as it is seen from the folder that it is about. One that ends in `/` or `-` stands for all Markdown whose
/// path starts that way. The state directories of [`core_place`] come before this table.
#[rustfmt::skip]
const PLACES: &[(&str, Purpose)] = &[
    // Claude Code
    ("CLAUDE.local.md", Memory), (".claude/output-styles/", Routine),
    (".claude/settings.json", Settings), (".mcp.json", Settings),
    // Codex
    ("AGENTS.override.md", Memory),
    // GitHub Copilot
    (".github/copilot-instructions.md", Memory), (".github/instructions/", Rule), (".github/prompts/", Routine),
    (".github/agents/", Routine), (".github/chatmodes/", Routine), (".github/skills/", Routine),
    // Cursor
    (".cursorrules", Memory), (".cursor/BUGBOT.md", Rule), (".cursor/hooks.json", Settings), (".cursor/mcp.json", Settings),
    // Gemini
    (".gemini/styleguide.md", Rule), (".gemini/agents/", Routine), (".gemini/skills/", Routine),
    (".gemini/system.md", Memory), (".gemini/settings.json", Settings),
    // Windsurf
    (".windsurfrules", Memory), (".windsurf/rules/", Rule), (".windsurf/workflows/", Routine), (".windsurf/skills/", Routine),
    (".windsurf/global_rules.md", Rule),
    // Cline
    (".clinerules", Memory), (".clinerules/workflows/", Routine), (".clinerules/skills/", Routine), (".clinerules/", Rule),
    (".cline/rules/", Rule), (".cline/agents/", Routine), (".cline/skills/", Routine),
    // Roo Code
    (".roorules", Memory), (".roo/rules/", Rule), (".roo/rules-", Rule), (".roo/commands/", Routine), (".roo/skills/", Routine),
    (".roo/mcp.json", Settings),
    // Kiro
    (".kiro/steering/", Rule), (".kiro/skills/", Routine), (".kiro/settings/mcp.json", Settings),
    // OpenCode
    (".opencode/agent/", Routine), (".opencode/agents/", Routine), (".opencode/command/", Routine),
    (".opencode/commands/", Routine), (".opencode/skill/", Routine), (".opencode/skills/", Routine),
    (".opencode/modes/", Routine),
    // Continue
    (".continue/rules/", Rule), (".continue/prompts/", Routine), (".continue/agents/", Routine), (".continue/checks/", Routine),
];

/// The same, as seen from a plugin's folder.
#[rustfmt::skip]
const PLUGIN_PLACES: &[(&str, Purpose)] = &[
    ("commands/", Routine), ("agents/", Routine), ("skills/", Routine), ("output-styles/", Routine),
    ("hooks/hooks.json", Settings), (".claude-plugin/plugin.json", Settings),
];

/// The file that makes its folder's parent a plugin.
pub const PLUGIN_MARK: &str = ".claude-plugin/plugin.json";
pub const SKILL_MARK: &str = "SKILL.md";

fn fits(place: &str, path: &str) -> bool {
    if place.ends_with(['/', '-']) { path.starts_with(place) && layout::is_markdown(path) } else { path == place }
}

/// Whether a file's name is one that a document can have.
pub fn may_be_document(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_named = |(place, _): &(&str, Purpose)| paths::file_name(place) == name;
    layout::is_markdown(path)
        || ((name.starts_with('.') || name.ends_with(".json")) && PLACES.iter().chain(PLUGIN_PLACES).any(is_named))
}

/// The purpose of a file that `claude-md-audit` reads, and the folder that it is about.
pub fn core_place<'p>(path: &'p str, state_dirs: &[String]) -> Option<(Purpose, &'p str)> {
    if path == ".cursorrules" || path == ".github/copilot-instructions.md" {
        return Some((Memory, ""));
    }
    if !path.ends_with(".md") && !path.ends_with(".mdc") {
        return None;
    }
    if path.starts_with(".github/instructions/") {
        return Some((Rule, ""));
    }
    let is_memory = MEMORY_FILES.contains(&paths::file_name(path));
    let in_state_dir = |folder: &'p str| {
        let home = state_dirs
            .iter()
            .find_map(|dir| folder.strip_suffix(dir).filter(|home| home.is_empty() || home.ends_with('/')))?;
        Some((home.trim_end_matches('/'), paths::below(folder, path)?))
    };
    match paths::ancestors(path).find_map(in_state_dir) {
        None => is_memory.then(|| (Memory, paths::parent(path))),
        Some((home, inside)) => match inside.split_once('/') {
            None if is_memory => Some((Memory, home)),
            Some(("rules", _)) => Some((Rule, home)),
            Some(("skills" | "commands" | "agents" | "prompts", _)) => Some((Routine, home)),
            _ => None,
        },
    }
}

/// The same for the other files of the table.
pub fn place(path: &str) -> Option<(Purpose, &str)> {
    paths::ancestors(path).find_map(|home| {
        let inside = paths::below(home, path).filter(|inside| inside.starts_with('.') || !inside.contains('/'))?;
        PLACES.iter().find(|(place, _)| fits(place, inside)).map(|(_, purpose)| (*purpose, home))
    })
}

pub fn plugin_place(plugin: &str, path: &str) -> Option<Purpose> {
    let inside = paths::below(plugin, path)?;
    PLUGIN_PLACES.iter().find(|(place, _)| fits(place, inside)).map(|(_, purpose)| *purpose)
}

/// Whether a file or folder gives a slash command its name: `commands/ship.md`, or `skills/ship`.
pub fn is_slash_command(path: &str) -> bool {
    match layout::extension(path) {
        Some("md" | "toml") => {
            let is_a_tools = path.starts_with('.') && layout::is_in(path, &["workflows", "steering"]);
            (is_a_tools || layout::is_in(path, &["commands", "command", "prompts"]))
                && !layout::is_in(path, &["docs", "doc", "website"])
        }
        _ => paths::ends_in(paths::parent(path), "skills"),
    }
}
