//! Whether source code introduces a name or only uses it. It goes by the shape of a line, the same in every language.

use super::listed;

const KEYWORDS: &str = "function function* def defp defmacro defmodule class const let var val fn fun func type interface struct \
                        enum trait mod module macro_rules! protocol record object namespace typealias #define message model \
                        table TABLE EXISTS sub";
const MODIFIERS: &str =
    "public private protected internal pub pub(crate) pub(super) export static readonly abstract final case";
const IMPORTS: &str = "import from use using require #include";
const STATEMENTS: &str = "if else while for switch match return await new throw catch";
/// How much of a line is read on each side of the name, in bytes, so that minified code stays cheap.
const REACH: usize = 300;

pub fn introduces(source: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    source.match_indices(name).any(|(at, _)| {
        let end = at + name.len();
        let before = &source[source.ceil_char_boundary(at.saturating_sub(REACH))..at];
        let after = &source[end..source.floor_char_boundary(end + REACH)];
        let (before, after) = (before.rsplit('\n').next().unwrap_or(before), after.lines().next().unwrap_or(after));
        !before.ends_with(is_word) && !after.starts_with(is_word) && Line { before, name, after }.introduces()
    })
}

struct Line<'a> {
    before: &'a str,
    name: &'a str,
    after: &'a str,
}

impl Line<'_> {
    fn introduces(&self) -> bool {
        let is_module = ["require(", "import(", "from ", "mock("]
            .iter()
            .any(|start| self.before.trim_end_matches(['"', '\'']).ends_with(start));
        !listed(IMPORTS, self.first_word())
            && !is_module
            && (self.follows_keyword()
                || self.is_member()
                || self.opens_body()
                || self.starts_statement()
                || self.is_string_or_variable())
    }

    fn first_word(&self) -> &str {
        self.before.split_whitespace().next().unwrap_or("-")
    }

    fn follows_keyword(&self) -> bool {
        let is_go_method = self.before.starts_with("func (") && self.before.matches(')').count() == 1;
        // `type Props,` is a line of an import list.
        let is_listed = self.after.trim_start().starts_with([',', '}']);
        let last = self.before.split_whitespace().next_back().unwrap_or("-");
        !is_listed && (listed(KEYWORDS, last) || (is_go_method && last.ends_with(')')))
    }

    /// `private Store tenantStore;` introduces the last word, and not its type.
    fn is_member(&self) -> bool {
        let rest = self.before.trim_start().split_once(' ').map_or("", |(_, rest)| rest);
        listed(MODIFIERS, self.first_word())
            && !rest.contains(['(', '=', ':', '{', '.'])
            && !rest.split_whitespace().any(|word| listed("extends implements default", word))
            && self.after.trim_start().starts_with(['(', '=', ':', ';', '{', '?'])
    }

    /// A method or a C function, which has no keyword.
    fn opens_body(&self) -> bool {
        let after = self.after.trim_end();
        self.before.chars().all(|c| c.is_alphanumeric() || c.is_whitespace() || "_*&<>".contains(c))
            && !listed(STATEMENTS, self.first_word())
            && after.starts_with('(')
            && after.ends_with('{')
            && after.matches('(').count() == after.matches(')').count()
    }

    /// A constant or a field. The key of an option, as in `retryCount: 3,`, may be any library's.
    fn starts_statement(&self) -> bool {
        let after = self.after.trim_end();
        let is_typed = after.trim_start_matches('?').starts_with(": ") && !after.ends_with([',', '{', '[', '(']);
        let is_go_field = self.before == "\t" && after.starts_with(' ') && !after.contains(['(', '=']);
        let is_assigned = [" = ", " := "].iter().any(|sign| after.starts_with(sign));
        self.before.trim().is_empty()
            && (is_assigned || is_typed || is_go_field || (self.before.is_empty() && after.starts_with('=')))
    }

    /// Tools, events, columns and environment variables are introduced by being named.
    fn is_string_or_variable(&self) -> bool {
        let is_quoted = self.before.ends_with(['"', '\'']) && self.after.starts_with(['"', '\'']);
        let is_variable = !self.name.contains(char::is_lowercase)
            && (self.before.ends_with(['$', '{']) || self.before.to_lowercase().contains("env"));
        self.name.contains('_') && (is_quoted || is_variable || self.before.ends_with(" :"))
    }
}

#[cfg(test)]
mod tests {
    use super::introduces;

    #[test]
    fn a_definition_introduces_a_name() {
        for line in [
            "export async function loadTenant() {}",
            "const loadTenant = () => {",
            "func (s *Store) loadTenant(id int) error {",
            "    public Tenant loadTenant(int id)",
            "  async loadTenant(id: string): Promise<Tenant> {",
            "struct tenant *loadTenant(int id) {",
            "loadTenant = make_loader()",
            "  loadTenant?: boolean;",
            "    pub loadTenant: bool,",
        ] {
            assert!(introduces(&format!("x\n{line}\ny"), "loadTenant"), "{line}");
        }
        for line in ["os.getenv('TENANT_ID')", "const id = process.env.TENANT_ID", "echo $TENANT_ID", "TENANT_ID=4"] {
            assert!(introduces(line, "TENANT_ID"), "{line}");
        }
    }

    #[test]
    fn a_use_does_not() {
        for line in [
            "import type loadTenant from 'lib'",
            "  type loadTenant,",
            "const sorted = list.loadTenant(compare)",
            "  <input loadTenant={handle} />",
            "  loadTenant(() => {",
            "  if loadTenant(id) {",
            "  loadTenant: ['a'],",
            "private loadTenant socket;",
            "export class Mine extends loadTenant {",
            "func (s *Store) Get() loadTenant {",
            "function loadTenantById() {}",
        ] {
            assert!(!introduces(line, "loadTenant"), "{line}");
        }
        assert!(!introduces("const { spawn } = require('child_process')", "child_process"));
    }
}
