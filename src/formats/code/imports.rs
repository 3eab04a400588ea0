//! Lines that import a module or a class by its full name, and the line that gives a class that name.

/// `harbour.berths`, `acme.harbour.Berth` or `Acme\Harbour\Berth`. One word says nothing of whose it is.
pub fn is_full_name(name: &str) -> bool {
    name.contains(['.', '\\']) && is_name(name)
}

fn is_name(name: &str) -> bool {
    name.split(['.', '\\']).all(|word| {
        word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// The namespace and the last word of a full name, if that word is a class's.
pub fn split_class(full_name: &str) -> Option<(&str, &str)> {
    full_name.rsplit_once(['.', '\\']).filter(|(_, name)| name.starts_with(char::is_uppercase))
}

/// The full name on a line of Python, Java, Kotlin or PHP that imports one.
pub fn imported_by(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace().skip_while(|word| *word == ">>>");
    let (verb, name, next) = (words.next()?, words.next()?.trim_end_matches(';'), words.next());
    let is_import = match verb {
        "from" => next == Some("import") && split_class(name).is_none(),
        "import" | "use" => next.is_none_or(|next| next == "as"),
        _ => false,
    };
    (is_import && is_full_name(name)).then_some(name)
}

/// The package or the namespace that a file of Java, Kotlin or PHP declares.
pub fn namespace_of(text: &str) -> Option<String> {
    let declared = |line: &str| {
        let line = line.trim_start_matches("<?php").trim_start();
        let rest = line.strip_prefix("package ").or_else(|| line.strip_prefix("namespace "))?;
        Some(rest.split([';', '{', '/']).next()?.trim().replace('`', "")).filter(|name| is_name(name))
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
            ("from harbour.Berth import book", None),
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
        for (text, namespace) in [
            ("/* Part of the harbour\r\npackage and free to use.\r\n*/\r\npackage acme.harbour\r\n", "acme.harbour"),
            ("package acme.`data` // ours\n", "acme.data"),
            ("<?php namespace Acme\\Harbour;\n", "Acme\\Harbour"),
        ] {
            assert_eq!(namespace_of(text).as_deref(), Some(namespace));
        }
    }
}
