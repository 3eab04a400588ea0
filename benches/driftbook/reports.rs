//! The reports targets.

pub fn run(_scratch: &std::path::Path) -> crate::measure::Result {
    Err("this area is not built yet".into())
}
