//! Markdown tables.

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|---|{}", columns.join(" | "), "---:|".repeat(columns.len() - 1));
}

pub fn row(name: &str, cells: &[String]) {
    println!("| {name} | {} |", cells.join(" | "));
}

/// To three significant digits, or a dash where there is no figure.
pub fn figure(value: f64) -> String {
    match value {
        _ if !value.is_finite() => "-".into(),
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

pub fn times(ratio: f64) -> String {
    figure(ratio) + "x"
}
