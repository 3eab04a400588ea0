//! Embeds every file in `queries/`, so that adding a query takes one new file.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=queries");
    println!("cargo::rerun-if-changed=migrations");
    let mut names = Vec::new();
    list(Path::new("queries"), "", &mut names)?;
    names.sort();
    let mut table = String::from("&[\n");
    for name in names {
        writeln!(
            table,
            r#"Named {{ name: "{name}", sql: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/queries/{name}.sql")) }},"#
        )?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("queries.rs"), table + "]")?)
}

fn list(folder: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        match name.strip_suffix(".sql") {
            Some(name) => names.push(name.to_owned()),
            None if entry.file_type()?.is_dir() => list(&entry.path(), &format!("{name}/"), names)?,
            None => {}
        }
    }
    Ok(())
}
