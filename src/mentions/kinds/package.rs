//! Packages that an instruction file says are in use, as in "Tests use Jest", and that every manifest has dropped.

use super::Kind;
use crate::formats::manifest::{self, packages};
use crate::formats::{layout, paths};
use crate::mentions::document::Purpose;
use crate::mentions::extract::{Form, Found, Piece, Sentence, Stance};
use crate::mentions::facts::{Case, Said, terms};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Loss, Ruling, Support};
use crate::model::{MentionKind, Rule};

const RULE: Rule = Rule::PHANTOM_TECHNOLOGY;
pub const KIND: Kind = Kind { name: MentionKind::Package, find, rule: |_, _| RULE, judge };

/// Well-known names that are English too, and so count only with a capital or in code style.
#[rustfmt::skip]
const ALSO_ENGLISH: &[&str] = &[
    "react", "next", "express", "remix", "echo", "fiber", "rocket", "torch", "angular", "flask", "prettier", "rollup",
    "electron",
];
/// A project goes on using these without the package of the same name.
#[rustfmt::skip]
const NOT_ONLY_PACKAGES: &[&str] = &[
    "python", "node", "typescript", "go", "rust", "npm", "pnpm", "yarn", "bun", "deno", "uv", "pip", "poetry", "git",
    "github", "gitlab", "docker", "kubernetes", "helm", "redis", "postgres", "postgresql", "mysql", "sqlite", "sqlite3",
    "mongodb", "openai", "anthropic", "claude", "gemini", "ollama", "aws", "azure", "google", "vercel", "supabase",
    "firebase", "stripe", "sentry", "posthog", "slack", "graphql", "grpc", "protobuf", "http", "https", "json", "yaml",
    "toml", "csv", "xml", "markdown", "uuid", "url", "path", "fs", "os", "crypto", "util", "events", "stream", "buffer",
    "process", "assert", "asyncio", "typing", "dataclasses", "pathlib", "argparse", "logging", "time", "log", "regex",
    "test", "build", "config", "core", "cli", "api", "sdk", "ui", "server", "client", "types", "utils", "errors", "mcp",
    "ai", "console", "pre-commit", "websocket", "websockets", "esm",
];

fn find(piece: Piece, found: &mut Found) {
    let (text, form) = match piece {
        _ if !found.reading.is_core => return,
        Piece::Prose(text) | Piece::Label(text) => (text, Form::Prose),
        Piece::Code(code) if !code.contains(' ') => (code, Form::Code),
        _ => return,
    };
    for token in text.split(|c: char| c.is_whitespace() || ",()+".contains(c)) {
        let word = token.trim_matches(|c: char| !c.is_alphanumeric() && c != '@');
        if word.len() < 2
            || (form == Form::Code && word != text)
            || !(found.reading.is_known)(terms::package(&packages::spelled(word)))
        {
            continue;
        }
        let key = packages::spelled(word);
        let sentence = || Sentence::of(found.text, &found.place_of(found.locate(word), form));
        if !NOT_ONLY_PACKAGES.contains(&&*key) && means_package(word, &key, form == Form::Code, sentence) {
            found.add(MentionKind::Package, form, word);
        }
    }
}

fn means_package(word: &str, key: &str, is_code: bool, sentence: impl FnOnce() -> Sentence) -> bool {
    let is_known = packages::is_well_known(key);
    let is_unmistakable = word.starts_with('@')
        || word.ends_with(".js")
        || (is_code && word.contains(['-', '/']))
        || (is_known && !ALSO_ENGLISH.contains(&key));
    let is_marked =
        (is_code || word.contains(char::is_uppercase) || word.contains('-')) && (is_known || word.len() > 2);
    if !is_unmistakable && !is_marked {
        return false;
    }
    let sentence = sentence();
    let is_topic = !is_known && !is_code && sentence.is_label() && word.chars().all(char::is_alphabetic);
    (is_unmistakable || sentence.expects_a_package()) && !is_topic && sentence.claims_use()
}

const DOUBTS: filters!(Case) = &[(Reason::TakenIn, |case| has_its_folder(*case))];

/// A folder called `jest` may be what is left of its settings, so the name must have two words.
fn has_its_folder(Case { mention, files, .. }: Case) -> bool {
    let is_about_it = |path: &str| layout::is_sample(path) || layout::is_test(path) || layout::is_in(path, &["docs"]);
    mention.text.contains('-')
        && files.namesakes(&mention.text).living.iter().any(|path| !files.has_file(path) && !is_about_it(path))
}

fn judge(case: Case) -> Ruling {
    let Case { document, manifests, .. } = case;
    let (name, key) = (&*case.mention.text, packages::key(&case.mention.text));
    let term = terms::package(&key);
    if manifests.find(term).is_some() {
        return Reason::Listed.into();
    }
    if case.stance() != Stance::Asserted {
        return case.disowned().unwrap_or(Reason::NoRequirement).into();
    }
    // What a sibling package dropped says nothing of this one.
    let is_related = |path: &str| {
        paths::below(&document.home, path).is_some() || paths::below(paths::parent(path), &document.path).is_some()
    };
    let loss = manifests.loss(term, |path| is_related(path) && case.speaks_for(path));
    // The manifest that had it may be one that cannot be read now.
    let (turns, kind) = (manifests.turns(term), loss.and_then(|(path, _)| manifest::Kind::of(path)));
    let broken =
        manifests.unreadable(|broken| Some(broken.kind) == kind || turns.iter().any(|turn| turn.path == &*broken.path));
    let (path, moment) = match (loss, broken) {
        (_, Some(broken)) => {
            return case.left_as(&key, RULE, Reason::UnreadableFile, format!("{} cannot be parsed", broken.path));
        }
        (None, _) => return Reason::NeverHad.into(),
        (Some(loss), _) => loss,
    };
    let said = case.said(moment);
    // Written after the loss, a skill is advice about the package in general, and a word is just a word.
    if (document.is(Purpose::Routine) || !packages::is_well_known(&key)) && said != Said::Before {
        return Reason::NeverTrue.into();
    }
    let actual = format!("{path} dropped it, and no manifest lists it");
    let mut fault = case.fault(RULE, format!("`{name}` is named as in use, but {actual}"), actual);
    fault.subject = key;
    fault.advice = format!("Name what replaced `{name}`, or remove the mention.");
    fault.confidence = case.confidence(Support::Some, Support::Full);
    fault.caused_by = said.cause(moment);
    fault.proof.manifest = Some(path.to_owned());
    fault.proof.loss = Some(Loss { removed_in: moment.commit, renamed_to: None });
    Ruling::faulty(first(DOUBTS, &case).unwrap_or(Reason::Removed), fault)
}
