//! The counts of states as a picture.

use crate::bfs::Census;

/// With more distances, a bar of a chart stands for several, and shows the largest.
const MOST_BARS: usize = 120;
const MOST_TICKS: usize = 10;

impl Census {
    /// The counts as bars, in an SVG element for an HTML page. It is as wide as its parent, and has
    /// the colour of its text. Each bar is a list item, whose title gives its count.
    pub fn chart(&self) -> String {
        let span = self.counts.len().div_ceil(MOST_BARS).max(1);
        let (bars, peak) = (self.counts.chunks(span), *self.counts.iter().max().unwrap_or(&0));
        let (pitch, tick) = (100.0 / bars.len() as f64, bars.len().div_ceil(MOST_TICKS));
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='100%' height='204' overflow='visible' \
             font-size='12' fill='currentColor' role='list' aria-label='States at each distance'>\
             <text y='12'>most states: {}</text>",
            grouped(peak),
        );
        for (index, counts) in bars.enumerate() {
            let (start, x) = (index * span, index as f64 * pitch);
            let (distance, &count) = (start..).zip(counts).max_by_key(|at| at.1).unwrap_or((0, &0));
            // A layer that is not empty always shows.
            let height =
                if count == 0 { 0.0 } else { (150.0 * count as f64 / peak as f64).max(2.0) };
            let (states, plural) = (grouped(count), if count == 1 { "" } else { "s" });
            let (left, width, top) = (x + 0.1 * pitch, 0.8 * pitch, 170.0 - height);
            // The clear rectangle lets a pointer find a low bar.
            svg += &format!(
                "<g role='listitem'><title>{states} state{plural} at distance {distance}</title>\
                 <rect x='{x:.2}%' y='20' width='{pitch:.2}%' height='150' fill-opacity='0'/>\
                 <rect x='{left:.2}%' y='{top:.1}' width='{width:.2}%' height='{height:.1}' \
                 fill='#4a86cf'/></g>"
            );
            if index % tick == 0 {
                let middle = x + pitch / 2.0;
                svg +=
                    &format!("<text x='{middle:.2}%' y='185' text-anchor='middle'>{start}</text>");
            }
        }
        svg + "<text x='50%' y='201' text-anchor='middle'>distance</text></svg>"
    }
}

/// `1234567` as `1,234,567`.
fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use crate::Census;

    #[test]
    fn any_counts_make_a_small_chart_with_finite_numbers() {
        let chart = |counts| Census { counts, ..Census::default() }.chart();
        let deep = chart((1..=1_000_005).collect());
        assert!(deep.len() < 40_000 && deep.contains(">1,000,005 states at distance 1000004<"));
        for image in [vec![], vec![0], vec![1, 0, u64::MAX]].map(chart) {
            assert!(!image.contains("NaN") && !image.contains("inf"));
        }
    }
}
