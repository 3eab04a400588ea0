//! The places in a Markdown page that a link's `#fragment` can name.

use std::sync::LazyLock;

use github_slugger::Slugger;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::yaml;

/// HTML's `id` and `name`; `{#id}` and its kin; MyST's `(id)=`; and `## Title [id]`.
const IDS: [&str; 3] = [
    r#"(?i-u: (?:id|name)=["']?|\{:? ?#|\{/\* #|\[#)((?:[^ "'<>{}\]\n])+)"#,
    r"\n\(([^ ()\n]+)\)=",
    r"(?m)\n#[^\n]* \[([a-z0-9_.-]+)\] *$",
];
static ID: LazyLock<Vec<Regex>> = LazyLock::new(|| IDS.iter().filter_map(|id| Regex::new(id).ok()).collect());
/// What a generator replaces with text from elsewhere, headings included.
const INCLUDES: &[&str] = &["--8<--", "{{#include", "{% include", "{%- include", "<!--@include", "\\n::: ", "{{<"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    pub title: String,
    /// As GitHub makes it. A repeated title gets `-1`, `-2` and so on.
    pub slug: String,
}

#[derive(Debug, Default)]
pub struct Anchors {
    pub headings: Vec<Heading>,
    /// Those that the page gives outright.
    ids: Vec<String>,
    /// Every line that looks like a heading. MDX has a fence right after a tag, and CommonMark then loses its place.
    marked_lines: Vec<String>,
    /// Part of the page comes from other files when a site is built.
    pub has_includes: bool,
}

impl Anchors {
    pub fn parse(text: &str) -> Self {
        let body = &text[yaml::frontmatter(text).ok().flatten().map_or(0, |front| front.body_offset)..];
        let (mut headings, mut slugger, mut open) = (Vec::new(), Slugger::default(), None::<String>);
        let mut add = |level, title: &str| {
            headings.push(Heading { level, title: title.trim().to_owned(), slug: slugger.slug(title) });
        };
        let mut in_image = false;
        for event in Parser::new_ext(body, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
            match event {
                Event::Start(Tag::Heading { .. }) => open = Some(String::new()),
                Event::Start(Tag::Image { .. }) => in_image = true,
                Event::End(TagEnd::Image) => in_image = false,
                Event::Text(part) | Event::Code(part) if !in_image => open.iter_mut().for_each(|title| *title += &part),
                Event::End(TagEnd::Heading(level)) => add(level as u8, &open.take().unwrap_or_default()),
                Event::Html(html) => in_html(&html).into_iter().for_each(|(level, title)| add(level, &title)),
                _ => {}
            }
        }
        let ids = ID.iter().flat_map(|id| id.captures_iter(body)).map(|found| found[1].to_lowercase()).collect();
        let has_includes =
            INCLUDES.iter().any(|mark| body.contains(mark)) || body.contains(".mdx\"") || body.contains(".mdx'");
        let marked_lines = body.lines().filter(|line| line.starts_with("##")).map(str::to_owned).collect();
        Self { headings, ids, marked_lines, has_includes }
    }

    /// Whether a fragment leads to a place, as on a forge.
    pub fn has(&self, fragment: &str) -> bool {
        let fragment = fragment.to_lowercase();
        let fragment = fragment.strip_prefix("user-content-").unwrap_or(&fragment);
        // Emoji leave invisible marks in a slug, and a `:rocket:` may or may not leave its name.
        let visible = |text: &'_ str| text.replace(['\u{fe0f}', '\u{200d}'], "");
        let fits = |heading: &Heading| {
            heading.slug == fragment
                || (!heading.title.is_ascii() && visible(&heading.slug) == visible(fragment))
                || (heading.title.starts_with(':') && heading.slug.ends_with(fragment) && fragment.starts_with('-'))
        };
        self.headings.iter().any(fits) || self.ids.iter().any(|id| id == fragment)
    }

    /// Whether a fragment leads to a place on a site. Generators agree on letters and digits, and on nothing else.
    pub fn has_loosely(&self, fragment: &str) -> bool {
        let wanted = letters(fragment);
        let names = self.headings.iter().flat_map(|heading| [&heading.slug, &heading.title]).chain(&self.ids);
        names.chain(&self.marked_lines).any(|name| letters(name) == wanted)
    }
}

/// The letters and digits of a text, in lower case.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A heading on one line of an HTML block. MDX allows a Markdown heading there too.
fn in_html(line: &str) -> Option<(u8, String)> {
    let text = line.trim();
    let marks = text.len() - text.trim_start_matches('#').len();
    if (1..=6).contains(&marks) {
        return Some((marks as u8, text[marks..].trim().to_owned()));
    }
    let (at, level) =
        text.match_indices("<h").find_map(|(at, _)| Some((at, text.get(at + 2..at + 3)?.parse().ok()?)))?;
    let html = scraper::Html::parse_fragment(&text[at..]);
    Some((level, html.root_element().text().collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_are_those_that_github_makes() {
        let page = "# Set up — `cargo`\n\n## FAQ\n\n## FAQ\n\n## ⚙️ Options\n\n<h2 align=\"center\">In HTML</h2>\n\n\
                    <a name=\"Old\"></a>\n\n## Title {#own-id}\n\n```\n# Comment\n```\n";
        let anchors = Anchors::parse(page);
        for fragment in ["set-up--cargo", "faq-1", "FAQ", "\u{fe0f}-options", "-options", "in-html", "old", "own-id"] {
            assert!(anchors.has(fragment), "{fragment}");
        }
        for fragment in ["set-up-cargo", "faq-2", "comment"] {
            assert!(!anchors.has(fragment), "{fragment}");
        }
        assert!(anchors.has_loosely("set-up-cargo"));
        assert!(["one", "two"].iter().all(|id| Anchors::parse("\n(one)=\n## Title [two]\n").has(id)));
        assert!(Anchors::parse("<Output>\n```ts\n\nid\n```\n</Output>\n\n### stop\n").has_loosely("stop"));
    }
}
