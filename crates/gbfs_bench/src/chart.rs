//! The chart of speed against path cost, as SVG.

use crate::searches::Summary;

const WIDTH: f64 = 820.0;
const HEIGHT: f64 = 460.0;
const MARGIN: f64 = 64.0;

/// Leaves out a search that solves less than most queries, since its cost says little.
pub fn draw(summaries: &[Summary]) -> String {
    let mut shown: Vec<_> = summaries.iter().filter(|summary| summary.solved > 0.9).collect();
    shown.sort_by(|one, other| one.speed_up.total_cmp(&other.speed_up));
    let (low, high) = (shown[0].speed_up.log10().floor(), shown[shown.len() - 1].speed_up.log10().ceil().max(1.0));
    let steps = (shown.iter().map(|summary| summary.mean_cost - 1.0).fold(0.01, f64::max) / 0.05).ceil();
    let x = |speed_up: f64| MARGIN + (speed_up.log10() - low) / (high - low) * (WIDTH - 2.0 * MARGIN);
    let y = |cost: f64| HEIGHT - MARGIN - (cost - 1.0) / (0.05 * steps) * (HEIGHT - 2.0 * MARGIN);
    let text = |x: f64, y: f64, style: &str, text: &str| format!("<text x='{x:.0}' y='{y:.0}' {style}>{text}</text>\n");
    let line = |[x1, y1, x2, y2]: [f64; 4]| format!("<path d='M{x1:.0} {y1:.0}L{x2:.0} {y2:.0}' stroke='#ddd'/>\n");

    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {HEIGHT}' font-family='sans-serif' font-size='13' \
         text-anchor='middle'>\n<rect width='{WIDTH}' height='{HEIGHT}' fill='white'/>\n"
    );
    for speed_up in (low as i32..=high as i32).map(|power| 10_f64.powi(power)) {
        svg += &line([x(speed_up), MARGIN, x(speed_up), HEIGHT - MARGIN]);
        svg += &text(x(speed_up), HEIGHT - MARGIN + 22.0, "", &format!("{speed_up}x"));
    }
    for cost in (0..=steps as i32).map(|step| 1.0 + 0.05 * f64::from(step)) {
        svg += &line([MARGIN, y(cost), WIDTH - MARGIN, y(cost)]);
        svg += &text(MARGIN - 24.0, y(cost) + 4.0, "", &format!("{cost:.2}"));
    }
    svg += &text(WIDTH / 2.0, HEIGHT - 16.0, "", "faster than the baseline by");
    svg +=
        &text(WIDTH / 2.0, 30.0, "font-size='16'", "Path cost over the optimal, against speed: lower right is better");

    // A label takes the first place that is clear of all points and earlier labels: x, y and half the width.
    let mut taken: Vec<_> = shown.iter().map(|summary| [x(summary.speed_up), y(summary.mean_cost), 5.0]).collect();
    for summary in shown.into_iter().rev() {
        let (x, y, half) = (x(summary.speed_up), y(summary.mean_cost), 3.5 * summary.name.len() as f64);
        let is_clear = |&[x, y]: &[f64; 2]| {
            taken.iter().all(|other| (other[0] - x).abs() > other[2] + half || (other[1] - y).abs() > 14.0)
        };
        let mut places =
            (1..).flat_map(|lift| [0.0, 1.0, -1.0].map(|side| [x + side * (half + 6.0), y - 15.0 * f64::from(lift)]));
        let [column, row] = places.find(is_clear).unwrap_or([x, y]);
        taken.push([column, row, half]);
        let fill = if summary.is_ours { "fill='#0072b2'" } else { "fill='#d55e00'" };
        svg += &line([x, y, x.clamp(column - half, column + half), row + 6.0]);
        svg += &format!(
            "<circle cx='{x:.0}' cy='{y:.0}' r='5' {fill}/>\n{}",
            text(column, row + 4.0, fill, &summary.name)
        );
    }
    svg + "</svg>\n"
}
