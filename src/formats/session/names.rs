//! Telling a file name or an identifier from the words around it.

const EXTENSIONS: &str = "adoc astro avif bash bat bazel bib bzl c cc cfg cjs clj cmake cmd conf cpp cs csproj css csv cts \
    cue dart dockerfile ejs el env erb erl ex exs fish gemspec gif go gql gradle graphql groovy h hbs hcl hpp hs htm html ico \
    ini ipynb j2 java jinja jl jpeg jpg js json json5 jsonc jsonl jsx kt kts less lock lua md mdc mdx mjs mk ml mod mts nix \
    pdf php plist png prisma properties proto ps1 psm1 py pyi r rake rb rs rst sass scala scss sh snap sol sql sum svelte \
    svg swift tex tf tmpl toml tpl ts tsv tsx txt vim vue wasm webp xml yaml yml zig zsh";
const BARE_FILES: [&str; 9] =
    ["Makefile", "Dockerfile", "Justfile", "justfile", "Gemfile", "Rakefile", "Procfile", "LICENSE", "CODEOWNERS"];
const DOT_FILES: [&str; 8] = ["ignore", "rc", "config", "attributes", "version", "modules", "keep", "rules"];
/// Members and products that are spelled like files.
const NOT_FILES: &str = "process.env meta.env import.meta.env res.json req.json response.json request.json node.js next.js \
    nuxt.js vue.js react.js express.js nest.js three.js d3.js chart.js ember.js backbone.js alpine.js solid.js highlight.js \
    moment.js day.js pdf.js xterm.js auth.js video.js llama.cpp whisper.cpp shields.io crates.io docs.rs";

/// Whether `word` is in a list of words with spaces between them.
pub fn among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether a word is spelled as one file: `a.rs`, `docs/a.md`, `.gitignore`, `Makefile`.
pub fn is_file(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let is_plain =
        word.chars().all(|c| c.is_alphanumeric() || "/._-+@[]".contains(c)) && !word.starts_with(['-', '@', '/']);
    is_plain
        && match name.rsplit_once('.') {
            None => BARE_FILES.contains(&name),
            Some(("", rest)) => rest == "env" || DOT_FILES.iter().any(|end| rest.ends_with(end)),
            Some((_, extension)) => among(EXTENSIONS, extension) && !among(NOT_FILES, word),
        }
}

/// Whether it is spelled as one name in code: `load_tenant`, `Client.connect()`, `--dry-run`.
pub fn is_identifier(word: &str) -> bool {
    let word = word.strip_suffix("()").unwrap_or(word);
    word.contains(char::is_alphabetic) && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.:$".contains(c))
}

/// A file, a folder or a glob as a plan writes it, without `./` or a closing `:12-40`.
pub fn planned_path(text: &str) -> Option<String> {
    let text = text.trim().trim_start_matches("./");
    let text = match text.split_once([':', '#']) {
        Some((path, lines)) if lines.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit()) => path,
        _ => text,
    };
    let plain: String = text.chars().map(|c| if "*?{},()".contains(c) { 'x' } else { c }).collect();
    let is_glob = text.contains('*') && text.contains('/');
    let is_folder = (text.ends_with('/') || is_glob) && is_file(&format!("{plain}/a.md"));
    let is_placeholder =
        text.starts_with("../") || ["path/to/", "...", "XX", "YYYY"].iter().any(|mark| text.contains(mark));
    ((is_file(&plain) || is_folder) && !is_placeholder).then(|| text.to_owned())
}

/// The backticked parts of a line.
pub fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    let closed = text.matches('`').count() / 2;
    text.split('`').skip(1).step_by(2).take(closed).map(str::trim).filter(|span| !span.is_empty())
}

/// The words of a line that are outside backticks, without the punctuation around them.
pub fn prose_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split('`').step_by(2).flat_map(str::split_whitespace);
    words.map(|word| {
        word.trim_start_matches(['(', '"', '\'']).trim_end_matches([',', ';', '.', ':', ')', '"', '\'', '!', '?'])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_and_what_only_looks_like_them() {
        for word in ["a.rs", "docs/a.test.tsx", ".gitignore", "sub/Makefile", "app/[id]/page.tsx"] {
            assert!(is_file(word), "{word}");
        }
        for word in [
            "Next.js",
            "v1.2.0",
            "e.g",
            "console.log",
            "process.env",
            ".ts",
            "zod/v4",
            "https://a.test/b.md",
            "@a/b.js",
        ] {
            assert!(!is_file(word), "{word}");
        }
    }

    #[test]
    fn planned_paths_lose_their_line_numbers() {
        let paths =
            ["./src/a.py:12-40", "src/api/", "docs/**", "cargo test", "amd64/arm64", "path/to/a.rs"].map(planned_path);
        assert_eq!(
            paths.each_ref().map(Option::as_deref),
            [Some("src/a.py"), Some("src/api/"), Some("docs/**"), None, None, None]
        );
    }
}
