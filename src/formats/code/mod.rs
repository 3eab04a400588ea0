//! Source code as words: which names a file has, and how firmly it has each.
//!
//! A line is read by itself, in the same way in every language. So the effect of an edit is known from the lines that
//! it changed, and the rest of the file costs nothing.

mod commands;
mod imports;
mod language;
mod line;
mod rename;
mod tier;
mod word;

use rustc_hash::FxHashMap;

pub use self::imports::{imported_by, is_full_name, namespace_of, split_class};
pub use self::language::is_foreign_to;
pub use self::line::{MIN_WORD, defines};
pub use self::rename::{Renamed, renamed};
pub use self::tier::{MAX_BYTES, Tier};
pub use self::word::{Level, Word, is_compound, is_upper_case, parts};
use super::text;

/// How many more times, or fewer, a file has each word at each level after an edit.
pub fn difference(path: &str, old: &[u8], new: &[u8]) -> Vec<(Word, Level, i32)> {
    let Some(tier) = Tier::of(path) else { return Vec::new() };
    let syntax = line::Syntax::of(path);
    let is_read = |bytes: &[u8]| bytes.len() <= tier.max_bytes() && (tier != Tier::Unknown || !bytes.contains(&0));
    let [old, new] = [old, new].map(|bytes| if is_read(bytes) { bytes } else { &[] });
    let [old, new] = [old, new].map(|bytes| bytes.split_at(inline_tests(path, bytes)));
    let mut counts = FxHashMap::<(Word, Level), i32>::default();
    for (old, new, tier) in [(old.0, new.0, tier), (old.1, new.1, Tier::Test)] {
        for (bytes, times) in changed_lines(old, new) {
            line::scan(&text::decode_any(bytes), syntax, &mut |word, level| {
                *counts.entry((word, tier.lowers(level))).or_default() += times;
            });
        }
    }
    counts.into_iter().filter(|(_, times)| *times != 0).map(|((word, level), times)| (word, level, times)).collect()
}

/// Where the tests that Rust keeps at the end of a file begin.
fn inline_tests(path: &str, bytes: &[u8]) -> usize {
    const MARK: &str = "#[cfg(test)]";
    let opens_module = |&at: &usize| bytes[at + MARK.len()..].trim_ascii_start().starts_with(b"mod tests {");
    let start = path.ends_with(".rs").then(|| memchr::memmem::find_iter(bytes, MARK).find(opens_module));
    start.flatten().unwrap_or(bytes.len())
}

/// Each line that one text has more often than the other, with how many more times the new one has it.
fn changed_lines<'t>(old: &'t [u8], new: &'t [u8]) -> impl Iterator<Item = (&'t [u8], i32)> {
    const STRIDE: usize = 64;
    let same = old.chunks_exact(STRIDE).zip(new.chunks_exact(STRIDE)).take_while(|(a, b)| a == b).count() * STRIDE;
    let start = memchr::memrchr(b'\n', &old[..same]).map_or(0, |at| at + 1);
    let (old, new) = (&old[start..], &new[start..]);
    let same = old.rchunks_exact(STRIDE).zip(new.rchunks_exact(STRIDE)).take_while(|(a, b)| a == b).count() * STRIDE;
    let end = memchr::memchr(b'\n', &old[old.len() - same..]).map_or(0, |at| same - at);
    let mut balance = FxHashMap::<&[u8], i32>::default();
    balance.reserve(old.len().max(new.len()).saturating_sub(end) / 32);
    for (text, step) in [(&old[..old.len() - end], -1), (&new[..new.len() - end], 1)] {
        let mut from = 0;
        for to in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
            *balance.entry(&text[from..to]).or_default() += step;
            from = to + 1;
        }
    }
    balance.into_iter().filter(|(_, times)| *times != 0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn level(path: &str, text: &str, word: &str) -> Level {
        let found = difference(path, b"", text.as_bytes()).into_iter().filter(|found| found.0 == Word::of(word));
        found.map(|found| found.1).max().unwrap_or(Level::Absent)
    }

    #[test]
    fn a_declaration_in_each_language() {
        for (path, line) in [
            ("a.ts", "export async function loadTenant() {}"),
            ("a.ts", "const loadTenant = () => {"),
            ("a.ts", "  async loadTenant(id: string): Promise<Tenant> {"),
            ("a.ts", "  async loadTenant("),
            ("a.ts", "  loadTenant?: boolean;"),
            ("a.go", "func (s *Store) loadTenant(id int) error {"),
            ("a.go", "\tloadTenant string `json:\"x\"`"),
            ("a.java", "    public Tenant loadTenant(int id)"),
            ("a.cs", "    public Tenant loadTenant { get; set; }"),
            ("a.kt", "    val loadTenant: Tenant"),
            ("a.swift", "    public func loadTenant() -> Tenant {"),
            ("a.c", "struct tenant *loadTenant(int id) {"),
            ("a.h", "#define loadTenant 1"),
            ("a.py", "loadTenant = make_loader()"),
            ("a.py", "        self.loadTenant = 1"),
            ("a.rb", "  def self.loadTenant"),
            ("a.php", "    public function loadTenant(): void"),
            ("a.rs", "    pub loadTenant: bool,"),
            ("a.rs", "pub(crate) fn loadTenant() {"),
            ("a.sh", "loadTenant() {"),
        ] {
            assert_eq!(level(path, line, "loadTenant"), Level::Declared, "{line}");
        }
    }

    #[test]
    fn a_use_is_no_declaration() {
        for line in [
            "import type loadTenant from 'lib'",
            "  type loadTenant,",
            "const sorted = list.loadTenant(compare)",
            "const { loadTenant } = require('loadTenant')",
            "  <input loadTenant={handle} />",
            "  loadTenant(() => {",
            "  if loadTenant(id) {",
            "  loadTenant: ['a'],",
            "private loadTenant socket;",
            "  public override int loadTenant()",
            "private loadTenant? socket;",
            "  loadTenant: 'no', // for now",
            "export class Mine extends loadTenant {",
            "func (s *Store) Get() loadTenant {",
        ] {
            assert_eq!(level("a.ts", line, "loadTenant"), Level::Used, "{line}");
        }
    }

    #[test]
    fn variables_flags_comments_and_tests() {
        for (path, text, word, expected) in [
            ("a.py", "os.getenv('TENANT_ID')", "TENANT_ID", Level::Quoted),
            ("a.js", "const id = process.env.TENANT_ID", "TENANT_ID", Level::Quoted),
            ("a.sh", "echo ${TENANT_ID:-1}", "TENANT_ID", Level::Quoted),
            ("a.go", "cmd.Flags().Bool(\"dry-run\", false, \"\")", "--dry-run", Level::Declared),
            ("a.js", "program.option('-d, --dry-run <x>', 'Try')", "--dry-run", Level::Declared),
            ("a.sh", "  -d|--dry-run)", "--dry-run", Level::Declared),
            ("a.go", "exec.Command(\"git\", \"--no-ff\")", "--no-ff", Level::Used),
            ("a.ts", "  const tenantId = 1", "tenantId", Level::Local),
            ("a.ts", "run() // like tenantId", "tenantId", Level::Aside),
            ("a.test.ts", "function tenantId() {}", "tenantId", Level::Fixture),
            ("a.rs", "#[cfg(test)]\nmod tests {\n    use a::tenant_id;", "tenant_id", Level::Aside),
            ("a.ts", "export { load } from './store/tenantId.js'", "tenantId", Level::Absent),
            ("a.yml", "tenant-id: 1", "tenant-id", Level::Used),
            ("a.yml", "- id: tenant.log.tag", "tenant.log.tag", Level::Used),
            ("db/a.template", "record(ai, \"$(P)Tenant_Id\")", "Tenant_Id", Level::Aside),
            ("Tiltfile", "tenant_id = 1", "tenant_id", Level::Aside),
            ("examples/deploy", "tenant_id = 1", "tenant_id", Level::Aside),
            ("a.blob", "\0 tenant_id", "tenant_id", Level::Absent),
            ("NEWS", "tenant_id", "tenant_id", Level::Absent),
            ("guide.adoc", "tenant_id", "tenant_id", Level::Absent),
            ("dist/a.js", "function tenantId() {}", "tenantId", Level::Absent),
        ] {
            assert_eq!(level(path, text, word), expected, "{text}");
        }
    }

    #[test]
    fn a_subcommand_is_registered_apart_from_its_word() {
        for line in [
            "\tUse:   \"sync [remote]\",",
            "\tAliases: []string{\"s\", \"sync\"},",
            "  .command('sync <remote>')",
            "@cli.command(name=\"sync\")",
            "parser = commands.add_parser('sync', help='pull')",
        ] {
            let is_registered =
                |name| difference("a.go", b"", line.as_bytes()).contains(&(Word::subcommand(name), Level::Declared, 1));
            assert_eq!(["sync", "remote", "pull"].map(is_registered), [true, false, false], "{line}");
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_edit_counts_as_the_old_file_gone_and_the_new_one_added(
            parts in prop::collection::vec((prop::sample::select(vec![
                "fn load_tenant() {", "\n", "\n", "let é = 'a_b';", " // old_name", "--dry-run", "\"", "                    ",
            ]), 0..12), 0..80),
        ) {
            let side = |skipped| parts.iter().filter(|part| part.1 != skipped).map(|part| part.0).collect::<String>();
            let (old, new) = (side(0), side(1));
            let mut sum = FxHashMap::<_, i32>::default();
            for (from, to) in [("", &*old), (&old, &new), (&new, "")] {
                for (word, level, times) in difference("a.rs", from.as_bytes(), to.as_bytes()) {
                    *sum.entry((word, level)).or_default() += times;
                }
            }
            prop_assert!(sum.values().all(|times| *times == 0));
        }
    }
}
