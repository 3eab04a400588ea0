//! All three probes, and `Closes #N`, through a real Gitea on loopback.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::issues::summary;
use crate::common::{Output, Project, open, states, tools};

/// Stops when it is dropped.
struct Gitea {
    server: Child,
    api: String,
    token: String,
    runtime: tokio::runtime::Runtime,
    http: reqwest::Client,
}

impl Gitea {
    fn start(project: &Project) -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let home = project.scratch.join("gitea").display().to_string();
        // CI containers run as root, which Gitea refuses unless told.
        let settings = format!(
            "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\nWORK_PATH = {home}\n\
             [server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = http://127.0.0.1:{port}/\nDISABLE_SSH = true\nOFFLINE_MODE = true\n\
             [database]\nDB_TYPE = sqlite3\nPATH = {home}/gitea.db\nSQLITE_JOURNAL_MODE = WAL\n[security]\nINSTALL_LOCK = true\n\
             [api]\nMAX_RESPONSE_ITEMS = 3\n[indexer]\nISSUE_INDEXER_TYPE = db\n[cron.update_checker]\nENABLED = false\n[log]\nLEVEL = error\n"
        );
        project.write("../gitea/app.ini", settings);
        let gitea = |args: &str| -> Command {
            let mut command = project.program(tools().join("gitea/bin/gitea"));
            command
                .current_dir(&home)
                .env("USER", "dev")
                .args(["-c", &format!("{home}/app.ini")])
                .args(args.split(' '));
            command
        };
        let run =
            |args| Output::from(gitea(args).output().expect("`.ci/install/forge` installs Gitea")).exits(0).stdout;
        run("migrate");
        run("admin user create --username dev --random-password --email dev@example.test --must-change-password=false");
        let token =
            run("admin user generate-access-token -u dev --scopes all --raw").lines().last().unwrap().to_owned();

        #[expect(deprecated, reason = "reqwest wants some provider, and this client speaks plain HTTP")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let started = Self {
            server: gitea("web").stdout(Stdio::null()).spawn().unwrap(),
            api: format!("http://127.0.0.1:{port}/api/v1"),
            token,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap(),
            http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(),
        };
        let deadline = Instant::now() + Duration::from_secs(120);
        while std::net::TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(Instant::now() < deadline, "Gitea did not start");
            std::thread::sleep(Duration::from_millis(100));
        }
        started
    }

    fn post(&self, path: &str, body: Value) -> Value {
        self.runtime.block_on(async {
            let response = self
                .http
                .post(format!("{}/{path}", self.api))
                .bearer_auth(&self.token)
                .json(&body)
                .send()
                .await
                .unwrap();
            assert!(response.status().is_success(), "{path}: {}", response.text().await.unwrap());
            response.json().await.unwrap()
        })
    }

    /// Issues 1 to 13 and pull request 14, in a private project.
    fn fill(&self) {
        self.post("user/repos", json!({"name": "app", "private": true, "auto_init": true, "default_branch": "main"}));
        let post = |path: &str, body| self.post(&format!("repos/dev/app/{path}"), body);
        let label = post("labels", json!({"name": "Priority/High", "color": "#ff0000"}))["id"].take();
        let issues = [
            json!({"title": "Schema", "labels": [label], "assignees": ["dev"]}),
            json!({"title": "Store", "assignees": ["dev"]}),
            json!({"title": "API", "body": "Blocks #4"}),
            json!({"title": "Client", "body": "- [ ] `src/client.rs` exists"}),
            json!({"title": "Hen", "body": "Blocks #6"}),
            json!({"title": "Egg"}),
            json!({"title": "Write the repo-audit skill", "closed": true}),
        ];
        for issue in issues.into_iter().chain((8..=13).map(|_| json!({"title": "Prerequisite"}))) {
            post("issues", issue);
        }
        // Issue 3 has more blockers than one page holds, and the one that makes the chain comes last.
        for (blocked, blocker) in [(2, 1), (5, 6), (3, 8), (3, 9), (3, 10), (3, 11), (3, 12), (3, 2), (3, 13)] {
            post(&format!("issues/{blocked}/dependencies"), json!({"owner": "dev", "repo": "app", "index": blocker}));
        }
        for branch in ["2-store", "a", "feat/log-rotate"] {
            post("branches", json!({"new_branch_name": branch}));
        }
        post("contents/skill.md", json!({"content": "eA==", "branch": "main", "new_branch": "work"}));
        post("pulls", json!({"title": "Add the vault-sync skill", "head": "work", "base": "main"}));
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
#[ignore = "needs Gitea"]
fn every_forge_probe_reads_a_real_gitea() {
    let project = Project::new();
    let gitea = Gitea::start(&project);
    gitea.fill();
    project.git(&["remote", "add", "origin", &gitea.api.replace("api/v1", "dev/app.git")]);
    let commit = project.write("README.md", "r").commit("Client\n\nCloses #4");
    let probe =
        |args: &[&str]| project.check(&[&["probe", "--forge", "gitea", "--forge-url", &gitea.api], args].concat());
    let reason = || probe(&["stale-issues"])["probes"][0]["reason"].to_string();
    assert!(reason().contains("If the project is private, set GITEA_TOKEN"), "{}", reason());
    project.set_env("GITEA_TOKEN", &"0".repeat(40));
    assert!(reason().contains("refused the token"), "{}", reason());
    project.set_env("GITEA_TOKEN", &gitea.token);

    let days_on = |days: i64| (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days)).to_string();
    assert_eq!(
        summary(&probe(&["stale-issues", "--as-of", &days_on(1)]), "/severity"),
        ["assigned-without-branch #1 low"]
    );
    let later = probe(&["stale-issues", "--as-of", &days_on(31)]);
    assert_eq!((states(&later).len(), open(&later).len()), (12, 13));
    assert!(summary(&later, "/severity").contains(&"stale-issue #1 medium".into()));

    assert_eq!(
        summary(&probe(&["issue-dependency-chains"]), "/evidence/issues"),
        ["circular #5 [5,6]", "deep-chain #1 [1,2,3,4]"]
    );

    let candidates =
        ["vault-sync", "log-rotate", "repo-audit", "other-thing"].map(|name| ["--candidate", name]).concat();
    let duplicates =
        probe(&[&["cross-repo-duplicate-implementation", "--plugin-repo", "dev/app"], &candidates[..]].concat());
    let want = ["log-rotate branch", "repo-audit closed-issue", "vault-sync request"]
        .map(|end| format!("pre-existing-work {end}"));
    assert_eq!(summary(&duplicates, "/evidence/matches/0/type"), want);

    assert_eq!(
        summary(&probe(&["hallucination-check"]), "/evidence/issue"),
        [format!("unmet-criteria {commit} closes #4 4")]
    );
}
