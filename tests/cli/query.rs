//! `query`: formats, parameters, errors, and that it changes nothing.

use serde_json::json;

use crate::common::Project;

fn audited() -> Project {
    let project = Project::new();
    project.library(&[]).write("library/=a|<b>\x1b\u{9b}.md", "1").run(&["stale"]).exits(0);
    project
}

#[test]
fn every_format_keeps_types_and_keeps_text_as_text() {
    let project = audited();
    let print = |args: &[&str]| {
        project
            .run(&[&["query", "select subject as s, -1 as n, 0.5 as n, null as z from observations"], args].concat())
            .exits(0)
            .stdout
    };
    let object = r#"{"s":"=a|<b>\u001b\u009b.md","n":-1,"n:2":0.5,"z":null}"#;
    assert_eq!(print(&["--format", "json"]), format!("[\n{object}\n]\n"));
    assert_eq!(print(&["--format", "jsonl"]), format!("{object}\n"));
    assert_eq!(print(&["--format", "csv"]), "s,n,n,z\n'=a|<b>\\u{1b}\\u{9b}.md,-1,0.5,\n");
    assert_eq!(print(&["--format", "csv", "--raw"]), "s,n,n,z\n=a|<b>\x1b\u{9b}.md,-1,0.5,\n");
    assert_eq!(print(&["--format", "md"]).lines().last(), Some(r"| =a\|&lt;b&gt;\\u{1b}\\u{9b}.md | -1 | 0.5 |  |"));
    assert_eq!(print(&[]).lines().nth(2), Some(r"=a|<b>\u{1b}\u{9b}.md  -1  0.5"));
}

#[test]
fn parameters_are_bound_and_never_spliced() {
    let project = audited();
    let rows = project.json(&[
        "query",
        "select :a a, :b b, :c c, :now d",
        "--param",
        "a=7",
        "--param",
        "b=007",
        "--param",
        "c='; drop view runs",
    ]);
    assert_eq!(rows, json!([{"a": 7, "b": "007", "c": "'; drop view runs", "d": crate::common::NOW}]));
    project.run(&["query", "select :a"]).exits(2).says("--param a=VALUE");
    project.run(&["query", "open-findings", "--param", "projcet=x"]).exits(2).says("no parameter `projcet`");
}

#[test]
fn nothing_can_be_written() {
    let project = audited();
    let before = std::fs::read(project.db()).unwrap();
    let statements = [
        "delete from run",
        "insert into runs (id) values (9)",
        "create temp table t (x)",
        "attach 'other.db' as other",
        "vacuum into 'other.db'",
        "vacuum",
        "pragma user_version = 9",
        "pragma wal_checkpoint",
        "begin immediate",
        "select 1; drop view runs",
        "update sqlite_master set sql = ''",
        "with x as (select 1) delete from run",
        "-- nothing",
    ];
    for sql in statements {
        project.run(&["query", "--as-of", crate::common::NOW, "--", sql]).exits(2);
    }
    assert_eq!((std::fs::read(project.db()).unwrap(), project.path("other.db").exists()), (before, false));
    assert_eq!(project.sql("select value from runs, json_each(counts) where key = 'added'"), json!([[1]]));
}

#[test]
fn a_mistake_is_pointed_at_with_the_nearest_name() {
    let project = audited();
    project
        .run(&["query", "select id,\n  severty from findings"])
        .exits(2)
        .says("    severty from findings\n    ^")
        .says("Did you mean `severity`?");
    project.run(&["query", "select * from finding"]).exits(2).says("Did you mean `findings`?");
    project.run(&["query", "open-finding"]).exits(2).says("Did you mean `open-findings`?");
}

#[test]
fn an_endless_query_is_interrupted() {
    let endless = "with recursive n (i) as (select 1 union all select i + 1 from n) select max(i) from n";
    audited().run(&["query", endless, "--timeout", "0.2"]).exits(2).says("interrupted after 0.2 s");
}

#[test]
fn sql_can_come_from_standard_input() {
    let project = audited();
    let file = std::fs::File::open(
        project.write("q.sql", "\u{feff}-- How many?\r\nselect count(*) n from runs;\r\n").path("q.sql"),
    )
    .unwrap();
    assert_eq!(project.command(&["query", "-", "--format", "csv"]).stdin(file).output().unwrap().stdout, b"n\n1\n");
}

#[test]
fn with_no_store_it_says_what_to_run_and_creates_none() {
    let project = Project::new();
    project.run(&["query", "select 1"]).exits(2).says("driftbook audit");
    project.run(&["query", "--list"]).exits(0).says("open-findings");
    assert!(!project.path(".git/driftbook").exists());
}

#[test]
fn a_mistyped_value_is_an_error_and_not_an_empty_answer() {
    let project = audited();
    for (args, advice) in [
        (["open-findings", "--branch", "nope"], "one that has some: main."),
        (["open-findings", "--param", "branch=nope"], "one that has some: main."),
        (["claims-by-author", "--project", "nope"], "It has: project."),
        (["drift-over-time", "--param", "by=year"], "day, week or month"),
        (["time-to-fix", "--param", "since=junk"], "a date"),
        (["oldest-findings", "--param", "limit=all"], "a whole number"),
    ] {
        project.run(&[&["query"], &args[..]].concat()).exits(2).says(advice);
    }
    for nothing in ["", ";", "/* Nothing. */"] {
        project.run(&["query", nothing]).exits(2).says("there is no query to run");
    }
}
