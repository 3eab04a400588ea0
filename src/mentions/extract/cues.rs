//! Text as a string of cue words, and the ways to look for a phrase in it.
//!
//! In a phrase, `_` stands for any path or code span.

/// Text as cue words: code and paths become `_`, and the end of a sentence becomes `.`.
pub fn words(text: &str) -> String {
    let text =
        text.to_lowercase().replace("e.g.", "eg").replace("i.e.", "ie").replace(['\'', '’'], "").replace("->", "→");
    let mut words = String::from(" ");
    let mut push = |word: &str| words.extend([word, " "]);
    for (at, part) in text.split('`').enumerate() {
        if at % 2 == 1 {
            push("_");
            continue;
        }
        for token in part.split_whitespace() {
            let inner = token.trim_start_matches(|c: char| !c.is_alphanumeric());
            let word = inner.trim_end_matches(|c: char| !c.is_alphanumeric());
            token[..token.len() - inner.len()].chars().filter_map(mark).for_each(&mut push);
            if !word.is_empty() {
                push(if word.contains(['/', '.']) { "_" } else { word });
            }
            inner[word.len()..].chars().filter_map(mark).for_each(&mut push);
        }
    }
    words
}

fn mark(c: char) -> Option<&'static str> {
    Some(match c {
        '.' | '!' | '?' | ';' | '。' => ".",
        '-' | '–' | '—' | '|' | '#' => "-",
        ',' => ",",
        ':' => ":",
        '(' => "(",
        ')' => ")",
        '→' => "→",
        '❌' | '✗' | '🚫' => "❌",
        _ => return None,
    })
}

pub fn last_sentence(words: &str) -> &str {
    words.rfind(" . ").map_or(words, |at| &words[at + 2..])
}

/// The first few words, which are all that can be trusted to be about the mention.
pub fn opening(words: &str) -> &str {
    words.match_indices(' ').nth(12).map_or(words, |(at, _)| &words[..=at])
}

/// The words since the last break in the sentence. "(e.g." goes on with the clause before it.
pub fn clause(words: &str) -> &str {
    let words = ["( eg ", "( eg , ", ", eg ", ", such as ", "( such as ", "( like ", "( "]
        .iter()
        .find_map(|end| words.strip_suffix(end))
        .unwrap_or(words);
    let start = [" , ", " - ", " ( ", " ) ", " but ", " without ", " forget ", " skip ", " use _ "]
        .iter()
        .filter_map(|mark| Some(words.rfind(mark)? + mark.len() - 1))
        .max();
    &words[start.unwrap_or(0)..]
}

/// Without the earlier members of a list and any article, so that each member has the verb next to it.
pub fn without_list(mut words: &str) -> &str {
    loop {
        let shorter = ["_ , ", "_ , and ", "_ , or ", "_ and ", "_ or ", "_ ", "a ", "an ", "the "]
            .iter()
            .find_map(|end| words.strip_suffix(end).filter(|rest| rest.ends_with(' ')));
        match shorter {
            Some(rest) => words = rest,
            None => return words,
        }
    }
}

fn positions<'a>(words: &'a str, phrase: &'a str) -> impl Iterator<Item = usize> + 'a {
    words
        .match_indices(phrase)
        .map(|(at, _)| at)
        .filter(move |&at| words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' '))
}

pub fn has(words: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| words.contains(phrase) && positions(words, phrase).next().is_some())
}

pub fn ends(words: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| words.trim_end().strip_suffix(phrase).is_some_and(|rest| rest.ends_with(' ')))
}

/// Bullets and the marks of a heading do not count as a start.
pub fn starts(words: &str, phrases: &[&str]) -> bool {
    let words = words.trim_start_matches([' ', '-']);
    phrases.iter().any(|phrase| words.strip_prefix(phrase).is_some_and(|rest| rest.starts_with(' ')))
}

/// Whether one of `seconds` follows one of `firsts`, with at most an adverb between.
pub fn has_pair(words: &str, firsts: &[&str], seconds: &[&str]) -> bool {
    let words: Vec<_> = words
        .split(' ')
        .filter(|word| !word.ends_with("ly") && !["all", "both", "also", "long"].contains(word))
        .collect();
    words.windows(2).any(|pair| seconds.contains(&pair[1]) && firsts.contains(&pair[0]))
}
