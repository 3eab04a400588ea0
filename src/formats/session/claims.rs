//! What a commit message claims that the commit did.
//!
//! English is ambiguous, so each claim says whether its wording is plain enough to be held against the commit.

use super::names::{self, among};

const ADD: &str = "add adds added adding create creates created introduce introduces introduced";
const REMOVE: &str = "remove removes removed removing delete deletes deleted drop drops dropped";
const CHANGE: &str = "allow change changed clean correct corrected disable document documented enable extract extracted fix \
    fixed fixes handle implement implemented implements improve improved migrate migrated move moved optimise optimize \
    prevent refactor refactored rename renamed replace replaced rewrite simplify support update updated updates upgrade";
const CHANGE_TYPES: &str = "docs feat fix perf refactor style test";
/// A commit that says any of these may well be empty on purpose.
const MARKERS: &str = "already bump changeset ci deploy deployment dummy empty force kick marker merge merged no-op noop \
    nothing nudge placeholder publish re-run re-trigger rebuild redeploy release release-as rerun restart retrigger retry \
    trigger triggering version wip";
const ARTICLES: &str =
    "a an the new missing unused dead obsolete old deprecated legacy initial empty stale redundant basic";
/// Nouns that say what a name is, where any other noun would make an adjective of it.
const KINDS: &str = "class command component const constant enum field file files flag function functions helper interface \
    method module option script struct trait type variable";
/// After one of these, a verb is no longer about this commit: "let users create and delete `a`".
const SUBORDINATE: &str =
    "after before can cannot could don't if instead not should so that to when which will without";
/// A line with one of these turns to work that is still to come.
const STILL_TO_COME: &str = "follow-up follow-ups followup followups future later next planned remaining todo todos";
/// A lead-in with one of these announces what the commit did.
const ANNOUNCING: &str = "added changed changes commit details done fixed fixes includes removed summary";
const MAX_CLAIMS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Add,
    Remove,
    Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Object {
    File(String),
    Literal(String),
    Version(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub action: Action,
    pub object: Object,
    /// The wording leaves no other reading, so the diff can contradict it as well as confirm it.
    pub is_plain: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Message {
    /// It says that something changed, and is no marker or trigger.
    pub claims_change: bool,
    pub claims: Vec<Claim>,
}

impl std::fmt::Display for Claim {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let verb = match self.action {
            Action::Add => "add",
            Action::Remove => "remove",
            Action::Change => "change",
        };
        match &self.object {
            Object::File(path) => write!(f, "{verb} {path}"),
            Object::Literal(text) => write!(f, "{verb} `{text}`"),
            Object::Version(version) => write!(f, "version {version}"),
        }
    }
}

pub fn parse(message: &str) -> Message {
    let mut lines = message.trim_start().lines();
    let subject = lines.next().unwrap_or_default().trim();
    let (kind, rest) = without_prefix(subject);
    let words = words(rest);
    let first = words.first().map_or("", |word| word.text);
    if among("revert reapply fixup squash amend merge", first) || among("revert", kind) {
        return Message::default();
    }
    let mut claims = line_claims(&words);
    if claims.is_empty() {
        claims.extend(mention(&words));
    }
    if !is_squash(subject, message) {
        let bullets = own_bullets(subject, lines.take_while(|line| !line.starts_with("```")));
        // "- Creates a.json" describes the program, and not the commit.
        let own = bullets.map(self::words).filter(|words| words.first().is_some_and(|word| !word.text.ends_with('s')));
        claims.extend(own.flat_map(|words| line_claims(&words)).take(MAX_CLAIMS));
    }
    let mut unique: Vec<Claim> = Vec::new();
    for claim in claims.into_iter().take(MAX_CLAIMS) {
        if !unique.iter().any(|known| (known.action, &known.object) == (claim.action, &claim.object)) {
            unique.push(claim);
        }
    }
    let is_change = among(CHANGE_TYPES, kind) || [ADD, REMOVE, CHANGE].iter().any(|verbs| among(verbs, first));
    Message { claims_change: is_change && words.len() > 1 && !is_marker(kind, &words, message), claims: unique }
}

/// The bullets that list the commit's own changes: those under no lead-in, or under one that announces them.
fn own_bullets<'a>(subject: &str, body: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let says = |line: &str, list| line.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| among(list, word));
    let mut is_own = !says(subject, STILL_TO_COME);
    body.filter(|line| !line.is_empty() && !line.starts_with(char::is_whitespace)).filter_map(move |line| {
        let (bullet, text) = (line.strip_prefix("- "), line.trim_end_matches(['*', '_', ' ']));
        let is_title = text.ends_with(':') || text.starts_with('#') || text.split_whitespace().count() <= 3;
        match bullet {
            Some(_) if !text.ends_with(':') => {}
            _ if says(text, STILL_TO_COME) => is_own = false,
            None if is_title => is_own = says(text, ANNOUNCING) && !says(text, "not be needed"),
            _ => {}
        }
        bullet.filter(|_| is_own)
    })
}

fn is_marker(kind: &str, subject: &[Word], message: &str) -> bool {
    let lower = message.to_lowercase();
    let excuses = [
        "empty commit",
        "allow-empty",
        "no code change",
        "no change",
        "no file",
        "no diff",
        "release-as:",
        "trigger",
        "already",
    ];
    // "Fix the release script" changes something, and "chore: release" does not.
    let opens_with_verb =
        subject.first().is_some_and(|word| [ADD, REMOVE, CHANGE].iter().any(|verbs| among(verbs, word.text)));
    let is_about_marker =
        |word: &Word| among(MARKERS, word.text) && (!opens_with_verb || among("ci empty dummy", word.text));
    among("ci release", kind)
        || lower.starts_with("chore(release)")
        || subject.iter().any(is_about_marker)
        || excuses.iter().any(|excuse| lower.contains(excuse))
}

/// A squash repeats the messages of commits that later ones in it undid.
fn is_squash(subject: &str, message: &str) -> bool {
    let numbered = subject
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(['#', '!']))
        .is_some_and(|(_, n)| n.parse::<u64>().is_ok());
    numbered
        || ["\n* ", "Squashed commit", "See merge request", "This is a combination of"]
            .iter()
            .any(|mark| message.contains(mark))
}

/// Splits `feat(scope)!: text` or `[tag] text` into its type and its text.
fn without_prefix(subject: &str) -> (&str, &str) {
    let subject = subject.trim_start_matches(|c: char| !c.is_ascii() && !c.is_alphanumeric()).trim_start();
    let subject =
        subject.strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or(subject, |(_, rest)| rest.trim_start());
    match subject.split_once(": ") {
        Some((prefix, rest)) if !prefix.split('(').next().unwrap_or(prefix).contains([' ', '`', '"']) => {
            (prefix.split(['(', '!']).next().unwrap_or(prefix), rest.trim_start())
        }
        _ => ("", subject),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    Plain,
    Code,
    Quoted,
    /// Punctuation that ends a phrase.
    Stop,
}

#[derive(Clone, Copy, Debug)]
struct Word<'a> {
    text: &'a str,
    style: Style,
}

impl Word<'_> {
    fn is(&self, list: &str) -> bool {
        matches!(self.style, Style::Plain | Style::Stop) && among(list, self.text)
    }

    fn object(&self) -> Option<Object> {
        match self.style {
            Style::Plain | Style::Code if names::is_file(self.text) => {
                Some(Object::File(self.text.trim_start_matches("./").into()))
            }
            Style::Code if self.text.len() > 2 => Some(Object::Literal(self.text.into())),
            _ => None,
        }
    }
}

fn words(line: &str) -> Vec<Word<'_>> {
    let mut found = Vec::new();
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next() {
        let closer = [('`', '`'), ('"', '"'), ('\'', '\''), ('“', '”')].into_iter().find(|(open, _)| *open == first);
        if let Some((text, after)) = closer.and_then(|(_, close)| rest[first.len_utf8()..].split_once(close)) {
            found.push(Word { text, style: if first == '`' { Style::Code } else { Style::Quoted } });
            rest = after.trim_start();
            continue;
        }
        let end = if first == '(' { 1 } else { rest.find(char::is_whitespace).unwrap_or(rest.len()) };
        let (token, after) = rest.split_at(end);
        let text = token.trim_end_matches([',', ';', '.', ':', '!', '(', '—', '–', '-', '+', '&']);
        let parts = [Word { text, style: Style::Plain }, Word { text: &token[text.len()..], style: Style::Stop }];
        found.extend(parts.into_iter().filter(|word| !word.text.is_empty()));
        rest = after.trim_start();
    }
    found
}

/// The additions and removals of one line.
fn line_claims(words: &[Word]) -> Vec<Claim> {
    let mut claims = Vec::new();
    let opens_with_verb = words.first().is_some_and(|word| word.is(ADD) || word.is(REMOVE) || word.is(CHANGE));
    let mut is_main_clause = opens_with_verb;
    for (at, word) in words.iter().enumerate() {
        is_main_clause &= !word.is(SUBORDINATE) && word.text != "(";
        let opens_clause = at == 0 || words[at - 1].is("and , ; + &");
        let verb = [(ADD, Action::Add), (REMOVE, Action::Remove)]
            .into_iter()
            .find(|(verbs, _)| opens_clause && word.is(verbs));
        if let Some((_, action)) = verb {
            objects(action, &words[at + 1..], is_main_clause, &mut claims);
        }
    }
    claims
}

/// The names straight after a verb: "the unused `a`, `b` and c.rs".
fn objects(action: Action, mut rest: &[Word], is_main_clause: bool, claims: &mut Vec<Claim>) {
    let mut named = Vec::new();
    loop {
        let skipped = rest.iter().take_while(|word| word.is(ARTICLES) || word.is(KINDS)).count();
        let Some(object) = rest.get(skipped).and_then(Word::object) else { break };
        named.push((object, rest[skipped].style));
        rest = &rest[skipped + 1..];
        let joiners = rest.iter().take_while(|word| word.is(", and + &")).count();
        if joiners == 0 || rest.get(joiners).and_then(Word::object).is_none() {
            break;
        }
        rest = &rest[joiners..];
    }
    for (object, style) in named {
        let is_plain = is_main_clause && is_plain(action, &object, style, rest);
        claims.push(Claim { action, object, is_plain });
    }
}

/// Whether what follows a name leaves the name itself as the thing added or removed.
fn is_plain(action: Action, object: &Object, style: Style, rest: &[Word]) -> bool {
    let rest = if rest.first().is_some_and(|word| word.is(KINDS)) { &rest[1..] } else { rest };
    let next = |list| rest.first().is_some_and(|word| word.is(list));
    // In "`a` and `b` tests" or "`a` and cache tests" the noun comes last.
    let goes_on =
        next("and , + &") && !rest.iter().take(3).any(|word| word.is(ADD) || word.is(REMOVE) || word.is(CHANGE));
    let ends = rest.first().is_none_or(|word| (word.style == Style::Stop || word.is("and")) && !goes_on);
    match (action, object) {
        (_, Object::File(path)) if style == Style::Plain && is_product(path) => false,
        (Action::Add, Object::File(_)) => ends || next("with for that which"),
        (Action::Add, Object::Literal(text)) => {
            names::is_identifier(text) && (ends || next("with for that which to in"))
        }
        (Action::Remove, Object::File(_)) if next("from") => {
            let mut place = rest[1..].iter().take_while(|word| word.style != Style::Stop);
            place.all(|word| word.is("the repo repository git tracking version control"))
        }
        (Action::Remove, _) if next("from") => rest.get(1).is_some_and(|word| names::is_file(word.text)),
        (Action::Remove, _) => ends,
        _ => false,
    }
}

/// Libraries are named as files are: `Alpine.js`.
fn is_product(name: &str) -> bool {
    name.ends_with(".js") && !name.contains('/') && name.starts_with(char::is_uppercase)
}

/// The first file, literal or version in a subject that adds and removes nothing by name.
fn mention(words: &[Word]) -> Option<Claim> {
    let is_version = |text: &&str| text.split('.').count() >= 3 && text.starts_with(|c: char| c.is_ascii_digit());
    let version = || words.iter().rev().map(|word| word.text.trim_start_matches('v')).find(is_version);
    let file = words.iter().filter_map(Word::object).find(|object| matches!(object, Object::File(_)));
    let object =
        file.or_else(|| words.iter().find_map(Word::object)).or_else(|| Some(Object::Version(version()?.into())))?;
    Some(Claim { action: Action::Change, object, is_plain: false })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(message: &str) -> Vec<String> {
        parse(message).claims.iter().filter(|claim| claim.is_plain).map(Claim::to_string).collect()
    }

    #[test]
    fn plain_claims() {
        assert_eq!(plain("feat(lib)!: add io.mjs — helpers"), ["add io.mjs"]);
        assert_eq!(
            plain("Added a.rs, b.rs and remove the unused `old_sync` function."),
            ["add a.rs", "add b.rs", "remove `old_sync`"]
        );
        assert_eq!(plain("Remove `old_sync` from a.py"), ["remove `old_sync`"]);
        assert_eq!(plain("Tidy\n\n- Delete docs/a.md\n- Creates out.json\n"), ["remove docs/a.md"]);
        assert_eq!(plain("Remove a.log.txt from the repository (#12)\n\n- Add b.rs"), ["remove a.log.txt"]);
    }

    #[test]
    fn wording_with_another_reading_is_never_plain() {
        for message in [
            "Add a.rs to the docs",
            "Add Next.js",
            "Add Preact.js",
            "Add package.json validation",
            "Remove `await` from the loop",
            "Remove `retry` workaround",
            "Revert \"Add a.rs\"",
            "Fix \"add a.rs\" hint",
            "Don't add a.rs",
            "Add a way to create and delete `tenant`",
            "fixup! Add a.rs",
            "Export (#4)\n\n* Add a.rs\n\n- Add b.rs",
            "Add `a b c`",
        ] {
            assert_eq!(plain(message), Vec::<String>::new(), "{message}");
        }
    }

    #[test]
    fn bullets_about_other_work_are_no_claims() {
        for lead_in in
            ["TODO (not in this commit):", "Follow-ups:", "## Next steps", "To test:", "This is for later on."]
        {
            let message = format!("Tidy\n\n- Add a.rs\n\n{lead_in}\n\n- Add b.rs\n\nChanges:\n- Add c.rs\n");
            assert_eq!(plain(&message), ["add a.rs", "add c.rs"], "{lead_in}");
        }
    }

    #[test]
    fn markers_and_triggers_claim_no_change() {
        for message in [
            "v1.2.0",
            "ci: trigger build",
            "Initial plan",
            "fix: retrigger the deploy",
            "chore: release 2.0",
            "chore(release): update version to 0.1.9",
            "Fix CI",
            "test",
        ] {
            assert!(!parse(message).claims_change, "{message}");
        }
        for message in ["docs: fix typos in the guide", "Fix the release script", "feat: dark mode"] {
            assert!(parse(message).claims_change, "{message}");
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn no_message_panics(message in "(Add |Remove |fix: |[`\"'“”(é—.,\n ]|a\\.rs|- ){0,12}") {
            proptest::prop_assert!(parse(&message).claims.len() <= MAX_CLAIMS);
        }
    }
}
