//! Links that are not Markdown: HTML's `href` and `src`, and the tags of Jekyll and Hugo.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static LINK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let forms = [
        r"<!--(?s:.*?)-->",
        r#"[ \n\t](?:href|src)=(?:"([^"\n]*)"|'([^'\n]*)')"#,
        r"\{% link ([^ %]+) ?%\}",
        r#"\{\{[<%] (?:rel)?ref "([^"\n]+)""#,
    ];
    Regex::new(&forms.join("|")).ok()
});

/// Each link's target and range, outside comments and `code`, which is in order.
pub fn links<'t>(text: &'t str, from: usize, code: &[Range<usize>]) -> Vec<(&'t str, Range<usize>)> {
    let (mut links, mut start) = (Vec::new(), from);
    // A whole web page in a document is a sample, and its links are that page's.
    let is_in_code =
        |at: usize| code.get(code.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at));
    let has_page = text.match_indices("<html").any(|(at, _)| !is_in_code(at));
    if has_page || !["href=", "src=", "{% link", "ref \""].iter().any(|mark| text.contains(mark)) {
        return links;
    }
    for skipped in code.iter().chain([&(text.len()..text.len())]) {
        let prose = &text[start.min(skipped.start)..skipped.start];
        let targets = LINK.iter().flat_map(|link| link.captures_iter(prose));
        for target in targets.filter_map(|found| found.iter().skip(1).flatten().next()) {
            // A browser drops the spaces around an address.
            links.push((target.as_str().trim_ascii(), start + target.start()..start + target.end()));
        }
        start = start.max(skipped.end);
    }
    links
}
