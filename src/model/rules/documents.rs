//! The rules of doc-audit. They are `low` until a project raises them under `[severity]`.

use crate::model::{Probe, Severity};

rules! {
    DEAD_LINK {
        name: "dead-link",
        probe: Some(Probe::DocAudit),
        severity: Severity::Low,
        summary: "A link or an image leads to no file",
        detail: "A relative link, an image, an HTML `href` or `src`, an `@import`, or the address of one of this \
                 repository's files on its default branch leads nowhere. Links resolve as a forge shows them. Inside a \
                 documentation site, the link must once have led to a page, and must have no redirect.",
        fix: "Link to the file where it is now, or remove the link.",
    }
    DEAD_ANCHOR {
        name: "dead-anchor",
        probe: Some(Probe::DocAudit),
        severity: Severity::Low,
        summary: "A link names a heading or a line that is not there",
        detail: "The `#fragment` of a link matches no heading and no id of its Markdown page, or a line number such \
                 as `a.py:80` or `#L80` is past the end of the file. Inside a documentation site only letters and \
                 digits are compared, and the page must have had the heading while the link stood.",
        fix: "Link to the heading as it is now, or remove the fragment.",
    }
    DEAD_PATH {
        name: "dead-path",
        probe: Some(Probe::DocAudit),
        severity: Severity::Low,
        summary: "A document names a file or folder that is gone",
        detail: "The project had the path while the document named it, and has it no longer. Code spans, prose, \
                 shell fences, folder diagrams, a skill's `paths:` and the commands of hooks and MCP servers are \
                 read. A short path counts only where it cannot be one of the reader's own files.",
        fix: "Name the path as it is now, or remove the reference.",
    }
    DEAD_COMMAND {
        name: "dead-command",
        probe: Some(Probe::DocAudit),
        severity: Severity::Low,
        summary: "A document names a task or a slash command that is gone",
        detail: "The project defined it while the document named it, and nothing defines it now. It covers make, \
                 just, package scripts, Taskfile, mise, tox, nox, poe, composer, rake, cargo aliases, \
                 `[project.scripts]`, and the project's own slash commands.",
        fix: "Name the command that does this now, or remove the mention.",
    }
    DEAD_NAME {
        name: "dead-name",
        probe: Some(Probe::DocAudit),
        severity: Severity::Low,
        summary: "A document names a function, type, field or constant that is gone",
        detail: "The source declared the name, outside tests and comments, while the document had it in code style or \
                 in a code sample. No source file has the word now. If only tests, comments or another spelling \
                 keep it, the finding is deferred. An import is reported too, if its module or class has moved.",
        fix: "Name what replaced it, or remove that part of the text.",
    }
    DEAD_SETTING {
        name: "dead-setting",
        probe: Some(Probe::DocAudit),
        severity: Severity::Low,
        summary: "A document names an environment variable, a flag, a subcommand or a config key that is gone",
        detail: "The source read the variable, registered the flag or spelled the key while the document named it, \
                 and now has it in no spelling. A variable must start with the project's own name, and a flag on a \
                 command line must be given to the project's own program. A subcommand of that program is reported when \
                 its registration is gone.",
        fix: "Name the setting that replaced it, or remove that part of the text.",
    }
    STALE_VERSION {
        name: "stale-version",
        probe: Some(Probe::DocAudit),
        severity: Severity::Low,
        summary: "A document states a version that the manifest has left behind",
        detail: "The minimum of Go, Node, Python, Rust, Java, PHP, Ruby or .NET, or the project's own version in an \
                 install line, equalled the manifest's while the document stated it. The manifest's is higher now.",
        fix: "State the version that the manifest has.",
    }
}
