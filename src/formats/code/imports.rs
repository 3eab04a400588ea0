//! Lines that import a module or a class by its full name, and the line that gives a class that name.

/// What one line imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Import<'a> {
    /// Python's `harbour.berths`, which is a file or a folder.
    Module(&'a str),
    /// Java's and Kotlin's `acme.harbour.Berth`, or PHP's `Acme\Harbour\Berth`.
    Class { namespace: &'a str, name: &'a str },
}

impl<'a> Import<'a> {
    /// `None` for one word, which says nothing of whose it is.
    pub fn parse(full_name: &'a str) -> Option<Self> {
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let (namespace, name) =
            full_name.rsplit_once(['.', '\\']).filter(|_| full_name.split(['.', '\\']).all(is_word))?;
        Some(if name.starts_with(char::is_uppercase) {
            Self::Class { namespace, name }
        } else {
            Self::Module(full_name)
        })
    }
}

/// The full name on a line of Python, Java, Kotlin or PHP that imports one.
pub fn imported_by(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace().skip_while(|word| *word == ">>>");
    let (verb, name, next) = (words.next()?, words.next()?.trim_end_matches(';'), words.next());
    let is_import = match verb {
        "from" => next == Some("import"),
        "import" | "use" => next.is_none_or(|next| next == "as"),
        _ => false,
    };
    Import::parse(name).filter(|_| is_import).map(|_| name)
}

/// The package or the namespace that a file of Java, Kotlin or PHP declares.
pub fn namespace_of(text: &str) -> Option<String> {
    let declared = |line: &str| {
        let line = line.trim_start_matches("<?php").trim_start();
        let rest = line.strip_prefix("package ").or_else(|| line.strip_prefix("namespace "))?;
        rest.trim_start().split([';', ' ', '{']).next().map(str::to_owned)
    };
    text.lines().find_map(declared)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_name_of_several_words_is_an_import() {
        for (line, name) in [
            ("from harbour.berths import Berth, book", Some("harbour.berths")),
            (">>> import harbour.berths as hb", Some("harbour.berths")),
            ("import acme.harbour.Berth;", Some("acme.harbour.Berth")),
            (r"use Acme\Harbour\Berth;", Some(r"Acme\Harbour\Berth")),
            ("from .berths import Berth", None),
            ("import harbour", None),
            ("import acme.harbour.*;", None),
            ("import berths.list from 'harbour'", None),
            ("use harbour::berths;", None),
        ] {
            assert_eq!(imported_by(line), name, "{line}");
        }
    }

    #[test]
    fn a_namespace_is_read_past_comments_and_an_opening_tag() {
        assert_eq!(namespace_of("// A package of ours.\r\npackage acme.harbour\r\n").as_deref(), Some("acme.harbour"));
        assert_eq!(namespace_of("<?php namespace Acme\\Harbour;\n").as_deref(), Some("Acme\\Harbour"));
    }
}
