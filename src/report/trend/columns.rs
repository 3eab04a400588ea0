//! A column chart in block characters, under 80 characters wide.

use crate::model::Day;

const ROWS: i64 = 6;
const WIDTH: usize = 66;
const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// The chart's lines; none if there is nothing to see. Periods that must share a column show their highest count.
pub fn draw(periods: &[(Day, i64)]) -> Vec<String> {
    let [(first, _), .., (last, _)] = periods else { return Vec::new() };
    let shared = periods.chunks(periods.len().div_ceil(WIDTH));
    let values: Vec<i64> = shared.filter_map(|chunk| chunk.iter().map(|period| period.1).max()).collect();
    let Some(top) = values.iter().copied().max().filter(|top| *top > 0) else { return Vec::new() };
    let each = (WIDTH / values.len()).min(5);
    let (bar, margin) = (each.max(2) - 1, top.to_string().len());
    let row = |row: i64| {
        let cells = values.iter().map(|value| {
            // Rounded up, so that one finding among thousands still shows.
            let height = (value * ROWS * 8 + top - 1) / top;
            format!("{:each$}", EIGHTHS[(height - row * 8).clamp(0, 8) as usize].repeat(bar))
        });
        let axis = if row == ROWS - 1 { format!("{top} ┤") } else { format!("{:margin$} │", "") };
        format!("{axis}{}", cells.collect::<String>()).trim_end().to_owned()
    };
    let width = values.len() * each;
    let dates = if width >= 22 { format!("{first}{:>1$}", last.to_string(), width - 10) } else { first.to_string() };
    let below = [format!("{:>margin$} └{}", 0, "─".repeat(width)), format!("{:margin$}  {dates}", "")];
    (0..ROWS).rev().map(row).chain(below).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(values: impl IntoIterator<Item = i64>) -> Vec<(Day, i64)> {
        Day::constant(2026, 1, 1).series(jiff::Span::new().days(1)).zip(values).collect()
    }

    #[test]
    fn a_small_count_beside_a_large_one_still_shows() {
        let lines = draw(&days([0, 1, 5000]));
        assert_eq!(lines[0], "5000 ┤          ████");
        assert_eq!(lines[5], "     │     ▁▁▁▁ ████");
    }

    #[test]
    fn any_number_of_periods_fits_a_terminal() {
        for periods in [2, 13, 66, 67, 4000] {
            assert!(draw(&days(1..=periods)).iter().all(|line| line.chars().count() < 80), "{periods}");
        }
    }
}
