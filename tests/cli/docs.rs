//! The generated parts of the manual are what the binary prints. `UPDATE_DOCS=1` rewrites them.

use crate::common::Project;

const MARK: &str = "<!-- Generated from here on: UPDATE_DOCS=1 cargo test docs -->\n\n";

fn assert_generated(page: &str, generated: &str) {
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap();
    let expected = format!("{}{MARK}{}\n", text.split(MARK).next().unwrap(), generated.trim_end());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, expected).unwrap();
    }
    assert!(text == expected, "docs/{page} is out of date; run `UPDATE_DOCS=1 cargo test docs`");
}

#[test]
fn the_rule_reference_is_current() {
    assert_generated("rules.md", &Project::without_git().run(&["rules", "--format", "md"]).exits(0).stdout);
}

#[test]
fn the_schema_page_is_current() {
    assert_generated(
        "schema.md",
        &Project::without_git().run(&["query", "--schema", "--format", "md"]).exits(0).stdout,
    );
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let project = Project::without_git();
    let mut commands = vec![Vec::<String>::new()];
    let mut seen = 0;
    while let Some(command) = commands.pop() {
        let args: Vec<_> = command.iter().map(String::as_str).chain(["--help"]).collect();
        let help = project.run(&args).exits(0).stdout;
        assert!(help.contains("Example"), "`driftbook {}` has no example", args.join(" "));
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let names = listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !["", "help"].contains(name));
        commands.extend(names.map(|name| [command.clone(), vec![name.into()]].concat()));
        seen += 1;
    }
    assert!(seen > 20);
}
