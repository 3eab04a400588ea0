//! URLs: signals, baselines and the life of a drift.

use super::kb::{Kb, LOCAL, finding, rules, states};
use super::servers::{Site, reply};

const NOTED: &str = "Unread. [ground: superseded-pending (2026-06-30)]";

#[test]
fn only_a_believable_date_decides_a_first_reading() {
    let site = Site::new(|target, _| {
        let modified = |date| reply(200, &[("last-modified", date)], "Text");
        match target {
            "/old" => modified("Fri, 01 May 2026 23:00:00 GMT"),
            "/new" => modified("Sat, 02 May 2026 00:00:00 GMT"),
            "/clock" => modified("Tue, 30 Jun 2026 11:59:30 GMT"),
            "/epoch" => modified("Thu, 01 Jan 1970 00:00:01 GMT"),
            "/future" => modified("Fri, 01 Jan 2027 00:00:00 GMT"),
            "/cached" => reply(200, &[("last-modified", "Tue, 30 Jun 2026 11:00:00 GMT"), ("age", "3600")], "Text"),
            _ => reply(
                200,
                &[("last-modified", "Mon, 01 Jun 2026 00:00:00 GMT")],
                "Text<footer>Last updated: April 2, 2026",
            ),
        }
    });
    let kb =
        Kb::citing(&["/old", "/new", "/clock", "/epoch", "/future", "/cached", "/stamped"].map(|path| site.url(path)));
    for _ in 0..2 {
        let run = kb.ground(LOCAL);
        let opaque = "freshness-opaque";
        assert_eq!(states(&run), ["unchanged", "drifted", opaque, opaque, opaque, opaque, "unchanged"]);
        assert_eq!(finding(&run, "conflicting-signals")["subject"], site.url("/stamped"));
    }
}

#[test]
fn drift_shows_its_diff_and_stays_until_the_source_is_taken_in_again() {
    let (site, set) = Site::page("<nav>1</nav><main><p>Version 1.2<p>Hooks run first.");
    let kb = Kb::citing(&[site.url("/")]);
    assert_eq!(states(&kb.ground_on("2026-05-01", LOCAL)), ["unchanged"]);
    set("<nav>2</nav><main><p>Version 1.2<p class=x>Hooks  run first.");
    assert_eq!(states(&kb.ground(LOCAL)), ["unchanged"]);

    set("<main><p>Version 1.3<p>Hooks run last.");
    let evidence = finding(&kb.ground(LOCAL), "drifted")["evidence"].clone();
    assert_eq!(evidence["diff"], "-Version 1.2\n-Hooks run first.\n+Version 1.3\n+Hooks run last.");
    assert_eq!(
        [&evidence["version_before"], &evidence["version_after"], &evidence["stale_evidence"][0]],
        ["1.2", "1.3", "EV-1"]
    );

    set("");
    assert_eq!(states(&kb.ground_on("2026-07-01", LOCAL)), ["error"]);
    set("<main><p>Version 1.3<p>Hooks run last.");
    kb.replace(super::kb::EVIDENCE, "| 2026-05-01 | 2026-05-01 |", "| 2026-04-01 | 2026-05-01 |");
    assert_eq!(states(&kb.ground_on("2026-07-02", LOCAL)), ["drifted"]);
    assert_eq!(kb.cells(1), [NOTED, "none [ground: /ctx-kb-ingest t1]"]);

    kb.replace(super::kb::MAP, "2026-05-01", "2026-07-05");
    assert_eq!(states(&kb.ground_on("2026-07-09", LOCAL)), ["unchanged"]);
    assert_eq!(kb.cells(1), ["Unread.", "none"]);
    assert_eq!(kb.sql("select count(*) n from episodes where resolved_run is null")[0][0], 0);
}

#[test]
fn a_ledger_note_carries_drift_to_an_empty_store() {
    let (site, _) = Site::page("Text");
    let kb = Kb::citing(&[site.url("/")]);
    kb.replace(super::kb::LEDGER, "Unread.", NOTED);
    assert_eq!(finding(&kb.ground_on("2026-07-09", LOCAL), "drifted")["evidence"]["signal"], "ledger-note");
    assert_eq!(kb.cells(1)[0], NOTED);

    // The store sees this intake, although it brings no later day.
    kb.replace(super::kb::EVIDENCE, "A claim", "A corrected claim");
    for _ in 0..2 {
        assert_eq!(states(&kb.ground_on("2026-07-10", &[LOCAL, &["--no-write"]].concat())), ["freshness-opaque"]);
    }
}

#[test]
fn a_new_selector_is_never_drift_and_clears_none() {
    let (site, set) = Site::page("<p id=a>Text, 1 views<p>Ad one");
    let kb = Kb::citing(&[site.url("/")]);
    let focus = |selector| {
        kb.write(
            "driftbook.toml",
            format!("[[source]]\nurl = '{}'\nselector = '{selector}'\nignore = ['\\d+ views']", site.url("")),
        )
    };
    kb.ground_on("2026-05-01", LOCAL);
    focus("#a");
    for (html, state) in [
        ("<p id=a>Text, 2 views<p>Ad two", "unchanged"),
        ("<p id=a>Text, 3 views", "unchanged"),
        ("<p>Text", "error"),
        ("<p id=a>Other", "drifted"),
    ] {
        set(html);
        assert_eq!(states(&kb.ground(LOCAL)), [state], "{html}");
    }
    focus("p");
    assert_eq!(states(&kb.ground(&[LOCAL, &["--no-write"]].concat())), ["drifted"]);
}

#[test]
fn only_a_permanent_redirect_to_another_address_is_a_move() {
    let site = Site::new(|target, _| match target {
        "/moved" => reply(301, &[("location", "/here/")], ""),
        "/here" => reply(308, &[("location", "/here/")], ""),
        "/latest" => reply(302, &[("location", "/moved")], ""),
        _ => reply(200, &[("last-modified", "Wed, 01 Apr 2026 00:00:00 GMT")], "Text"),
    });
    let run = Kb::citing(&["/moved", "/here", "/latest"].map(|path| site.url(path))).ground(LOCAL);
    assert_eq!((states(&run), rules(&run)), (vec!["unchanged"; 3], vec!["moved"]));
    assert_eq!(finding(&run, "moved")["evidence"]["moved_to"], site.url("/here/"));
}

#[test]
fn a_stub_that_forwards_the_reader_is_a_move_and_not_drift() {
    let site = Site::new(|target, earlier| match (target, earlier) {
        ("/old", 1..) => reply(200, &[], "<meta http-equiv=Refresh content='0; url=new'>Redirecting…"),
        _ => reply(200, &[], "Text"),
    });
    let kb = Kb::citing(&[site.url("/old")]);
    kb.ground_on("2026-05-01", LOCAL);
    let run = kb.ground(LOCAL);
    assert_eq!(states(&run), ["unchanged"]);
    assert_eq!(finding(&run, "moved")["evidence"]["moved_to"], site.url("/new"));
}

#[test]
fn source_health_keeps_the_last_reading_through_an_offline_run() {
    let site = Site::new(|_, _| reply(410, &[], ""));
    let kb = Kb::citing(&[site.url("/")]);
    kb.ground_on("2026-06-01", LOCAL);
    kb.ground_on("2026-06-02", LOCAL);
    kb.ground(&["--offline"]);
    let row = &kb.json(&["query", "source-health"])[0];
    assert_eq!(
        [&row["state"], &row["since"], &row["checked_at"]],
        ["gone", "2026-06-01T12:00:00Z", "2026-06-02T12:00:00Z"]
    );
}

#[test]
fn an_offline_pass_says_what_it_left_unchecked() {
    let kb = Kb::citing(&["https://docs.example.test/".into()]);
    kb.run(&["ground", "--offline"]).says("Next-recommended-action:\n  - https://docs.example.test/: Not checked");
    let log = kb.run(&["ground", "--offline", "--format", "sarif"]).json();
    let notices = log["runs"][0]["invocations"][0]["toolExecutionNotifications"].to_string();
    assert!(notices.contains("Checked only in part (drifted): 1 source unread"), "{notices}");
}

#[test]
fn a_passing_404_does_not_erase_the_note_of_drift() {
    let site = Site::new(|_, earlier| if earlier < 2 { reply(404, &[], "") } else { reply(200, &[], "Text") });
    let kb = Kb::citing(&[site.url("/")]);
    kb.replace(super::kb::LEDGER, "Unread.", NOTED);
    for day in ["2026-07-01", "2026-07-02"] {
        assert_eq!(states(&kb.ground_on(day, LOCAL)), ["gone"]);
        assert_eq!(kb.cells(1)[0], format!("{NOTED} [ground: gone (2026-07-01)]"));
    }
    assert_eq!(states(&kb.ground_on("2026-07-03", &[LOCAL, &["--db", "../empty.db"]].concat())), ["drifted"]);
    assert_eq!(kb.cells(1), [NOTED, "none [ground: /ctx-kb-ingest t1]"]);
}

#[test]
fn a_redirect_to_a_page_named_login_is_judged_by_that_page() {
    let site = Site::new(|target, _| match target {
        "/a" => reply(302, &[("location", "/docs/cli/login")], ""),
        "/b" => reply(302, &[("location", "/login")], ""),
        "/c" => reply(302, &[("location", "/signin")], ""),
        "/d" => reply(302, &[("location", "/identifier")], ""),
        "/identifier" => reply(200, &[], "Sign in. Email <input type=email>"),
        "/signin" => reply(404, &[], ""),
        _ => reply(200, &[], "Continue with your account"),
    });
    let run = Kb::citing(&["/a", "/b", "/c", "/d"].map(|path| site.url(path))).ground(LOCAL);
    assert_eq!(states(&run), ["freshness-opaque", "error", "error", "error"]);
}
