//! Packages as people name them: "Next.js" for `next`, "Gin" for `github.com/gin-gonic/gin`.

use std::borrow::Cow;

use super::wording::Setting;
use super::{Document, Mention, Place, Stance, listed};

/// Frameworks that shape a whole project, so that its instructions should name them.
const FRAMEWORKS: &str = "react vue angular svelte next nuxt astro remix express fastify hono nestjs electron tailwind prisma drizzle \
                          django flask fastapi sqlalchemy torch tensorflow tokio axum actix-web rocket bevy tauri diesel sqlx gin \
                          echo fiber gorm jest vitest pytest playwright cypress";
/// More names that mean the package wherever they stand.
const WELL_KNOWN: &str = "mocha chai eslint prettier biome webpack vite rollup esbuild tsup babel turborepo lerna storybook redux zustand \
                          jotai mobx zod axios lodash jquery puppeteer sequelize typeorm mongoose knex trpc pydantic celery httpx \
                          aiohttp numpy pandas mypy pyright flake8 isort pylint ruff alembic uvicorn langchain loguru structlog \
                          typer serde reqwest thiserror logrus zerolog testify ginkgo cobra viper";
/// Well-known names that are English too, and so count only with a capital or in code style.
const ALSO_ENGLISH: &str = "react next express remix echo fiber rocket torch angular flask prettier rollup electron";
/// A project goes on using these without the package of the same name.
const NOT_ONLY_PACKAGES: &str = "python node typescript go rust npm pnpm yarn bun deno uv pip poetry git github gitlab docker kubernetes \
                                 helm redis postgres postgresql mysql sqlite sqlite3 mongodb openai anthropic claude gemini ollama \
                                 aws azure google vercel supabase firebase stripe sentry posthog slack graphql grpc protobuf http \
                                 https json yaml toml csv xml markdown uuid url path fs os crypto util events stream buffer process \
                                 assert asyncio typing dataclasses pathlib argparse logging time log regex test build config \
                                 core cli api sdk ui server client types utils errors mcp ai console pre-commit websocket websockets";
const ALIASES: [(&str, &str); 9] = [
    ("nextjs", "next"),
    ("pytorch", "torch"),
    ("tailwindcss", "tailwind"),
    ("drizzle-orm", "drizzle"),
    ("turbo", "turborepo"),
    ("@biomejs/biome", "biome"),
    ("@remix-run/react", "remix"),
    ("@playwright/test", "playwright"),
    ("@prisma/client", "prisma"),
];

/// One spelling for a package and for the word that names it.
pub fn key(name: &str) -> String {
    spelled(name).into_owned()
}

/// Every word of every file passes through here, so the usual one is not copied.
fn spelled(name: &str) -> Cow<'_, str> {
    let mut name = Cow::from(name);
    if !name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        name = name.to_lowercase().trim_end_matches(".js").replace('_', "-").into();
    }
    ALIASES.iter().find(|(package, _)| *package == name).map_or(name, |(_, alias)| (*alias).into())
}

/// The keys of the words that name exactly this package.
pub fn names(package: &str) -> Vec<String> {
    let mut parts =
        package.rsplit('/').skip_while(|part| part.strip_prefix('v').is_some_and(|rest| rest.parse::<u32>().is_ok()));
    let short = match package.strip_prefix('@') {
        Some(scoped) => scoped.strip_suffix("/core"),
        None => parts.next().filter(|last| *last != package),
    };
    std::iter::once(package).chain(short).map(key).collect()
}

/// The keys of the words that may still be true while this package is in use: its scope and its family too.
pub fn relatives(package: &str) -> Vec<String> {
    let mut keys = names(package);
    if let Some((scope, name)) =
        package.strip_prefix('@').and_then(|scoped| scoped.split_once('/')).filter(|(scope, _)| *scope != "types")
    {
        keys.extend([key(scope), key(scope.trim_end_matches("js")), key(name)]);
    }
    let stems = keys.iter().filter_map(|key| {
        ["-core", "-cli", "-es", "-slim", "-binary", "-rs", "-js", "-go", "2"]
            .iter()
            .find_map(|end| key.strip_suffix(end))
    });
    let stems: Vec<_> = stems.map(str::to_owned).collect();
    keys.extend(stems);
    // `mobx-react-lite` brings MobX with it, as a peer that no manifest need list.
    let family = package.split_once('-').map(|(first, _)| key(first));
    keys.extend(family.filter(|family| is_well_known(family) && family != "next"));
    keys
}

pub fn is_framework(key: &str) -> bool {
    listed(FRAMEWORKS, key)
}

pub fn is_well_known(key: &str) -> bool {
    is_framework(key) || listed(WELL_KNOWN, key)
}

impl Document {
    /// Whether any word, code included, has this key.
    pub fn names_package(&self, wanted: &str) -> bool {
        self.text
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .any(|word| word.len() + 4 >= wanted.len() && spelled(word) == wanted)
    }

    /// The words that claim a package is in use, among those whose key passes `is_package`.
    pub fn packages_in_use(&self, is_package: impl Fn(&str) -> bool) -> Vec<Mention> {
        let mut found = Vec::new();
        for phrase in &self.phrases {
            let text = &self.text[phrase.span.clone()];
            let (is_code, mut start) = (text.starts_with('`'), phrase.span.start);
            for token in text.split_inclusive(|c: char| c.is_whitespace() || ",()+".contains(c)) {
                let word = token.trim_matches(|c: char| !c.is_alphanumeric() && c != '@');
                let at = start + token.find(word).unwrap_or_default();
                start += token.len();
                if word.len() < 2 || (is_code && word != text.trim_matches('`')) || !is_package(&spelled(word)) {
                    continue;
                }
                let place =
                    Place { span: if is_code { phrase.span.clone() } else { at..at + word.len() }, ..phrase.clone() };
                if self.stance(&place) == Stance::Asserted
                    && means_package(word, is_code, &Setting::of(&self.text, &place))
                {
                    found.push(Mention { text: word.to_owned(), place });
                }
            }
        }
        found
    }
}

fn means_package(word: &str, is_code: bool, setting: &Setting) -> bool {
    let key = key(word);
    let is_marked = is_code || word.contains(char::is_uppercase);
    let is_known = is_well_known(&key);
    let is_unmistakable =
        word.starts_with('@') || (is_code && word.contains(['-', '/'])) || (is_known && !listed(ALSO_ENGLISH, &key));
    let fits = is_unmistakable
        || word.ends_with(".js")
        || ((is_marked || word.contains('-')) && (is_known || word.len() > 2) && setting.expects_a_package());
    let is_topic = !is_known && !is_code && setting.is_label() && word.chars().all(char::is_alphabetic);
    fits && !is_topic && !listed(NOT_ONLY_PACKAGES, &key) && setting.claims_use()
}
