//! States by distance, as an SVG image that needs no other file and runs no script.

mod axis;

use axis::{Scale, round_step};

use super::{counted, escape, grouped};

const WIDTH: f64 = 880.0;
const LEFT: f64 = 102.0;
const RIGHT: f64 = WIDTH - 36.0;
const MARGIN: f64 = 28.0;
const LINE: f64 = 20.0;
/// From one panel's foot to the next one's top.
const GAP: f64 = 48.0;
/// With more layers than this, the bars touch.
const MOST_APART: usize = 150;
/// With more layers than this, a bar stands for several, and is as high as the largest.
const MOST_BARS: usize = 1500;
/// Where the largest layer is this many times the smallest, a linear scale alone hides some.
const WIDE_RANGE: u64 = 200;
/// The characters that fit in the title, and in a line below it.
const TITLE_COLUMNS: usize = 60;
const LINE_COLUMNS: usize = 105;

const STYLE: &str = "
text { font-family: system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; font-size: 13px }
text { fill: #57606a }
.title { font-size: 20px; font-weight: 600; fill: #1f2328 }
.note, .mean-label { fill: #b3500e }
.paper { fill: #fff }
.bar { fill: #3572b8 }
.grid { stroke: #e3e7eb }
.axis { stroke: #8c959f }
.mean { stroke: #d9701e; stroke-width: 1.5; stroke-dasharray: 5 4 }
@media (prefers-color-scheme: dark) {
  text { fill: #a4adb7 }
  .title { fill: #f0f3f6 }
  .note, .mean-label { fill: #f5a65b }
  .paper { fill: #14181d }
  .bar { fill: #5b9be0 }
  .grid { stroke: #2a313a }
  .axis { stroke: #6e7781 }
  .mean { stroke: #f5a65b }
}
";

pub struct Plot<'a> {
    pub name: &'a str,
    pub counts: &'a [u64],
    pub mean: Option<f64>,
    /// What the horizontal axis measures.
    pub measure: &'a str,
    /// Why the count is incomplete, if it is.
    pub shortfall: Option<&'a str>,
}

impl Plot<'_> {
    pub fn to_svg(&self) -> String {
        let name = escape(self.name);
        let suffix = ": states by distance";
        let title = format!("{}{suffix}", shortened(&name, TITLE_COLUMNS - suffix.len()));
        let mut y = 42.0;
        let mut body = text("title", "start", MARGIN, y, &title);
        y += 24.0;
        body += &text("totals", "start", MARGIN, y, &self.totals());
        for line in self.shortfall.iter().flat_map(|why| wrapped(&format!("Incomplete: {why}."))) {
            y += LINE;
            body += &text("note", "start", MARGIN, y, &line);
        }
        for (index, (scale, height)) in self.panels().iter().enumerate() {
            let top = y + GAP;
            y = top + height;
            body += &self.panel(scale, top, y);
            if let Some(mean) = self.mean.filter(|_| index == 0) {
                let label = format!("mean {mean:.2}");
                body += &text("mean-label", "middle", self.x(mean), top - 10.0, &label);
            }
        }
        body += &text("measure", "middle", (LEFT + RIGHT) / 2.0, y + 46.0, self.measure);
        let height = y + 68.0;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             viewBox=\"0 0 {WIDTH} {height}\" role=\"img\">\n\
             <title>{}{suffix}</title>\n<desc>{}</desc>\n<style>{STYLE}</style>\n\
             <rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n{body}</svg>\n",
            markup(&name),
            self.totals(),
        )
    }

    fn totals(&self) -> String {
        let (Some(mean), Some(&last)) = (self.mean, self.counts.last()) else {
            return "No states counted".into();
        };
        let counted_in_part = if self.shortfall.is_some() { " counted" } else { "" };
        format!(
            "{}{counted_in_part} · mean distance {mean:.3} · farthest{counted_in_part}: {} at {}",
            counted(self.counts.iter().sum::<u64>(), "state"),
            counted(last, "state"),
            counted(self.counts.len() - 1, "move"),
        )
    }

    /// The scale and the height of each.
    fn panels(&self) -> Vec<(Scale, f64)> {
        let filled = || self.counts.iter().copied().filter(|&count| count > 0);
        let (least, most) = (filled().min().unwrap_or(1), filled().max().unwrap_or(1));
        match most / least >= WIDE_RANGE {
            true => vec![(Scale::linear(most), 250.0), (Scale::logarithmic(most), 150.0)],
            false => vec![(Scale::linear(most), 340.0)],
        }
    }

    /// The width that each distance has.
    fn pitch(&self) -> f64 {
        (RIGHT - LEFT) / self.counts.len().max(1) as f64
    }

    fn x(&self, distance: f64) -> f64 {
        LEFT + (distance + 0.5) * self.pitch()
    }

    fn panel(&self, scale: &Scale, top: f64, foot: f64) -> String {
        let mut svg = String::new();
        for (share, label) in scale.ticks() {
            let y = (foot - share * (foot - top)).round() + 0.5;
            svg += &line("grid", (LEFT, y), (RIGHT, y));
            svg += &text("tick", "end", LEFT - 8.0, y + 4.0, &label);
        }
        // A layer that is not empty always shows.
        let height = |count: u64| match count {
            0 => 0.0,
            _ => (scale.share(count.into()) * (foot - top)).max(1.0),
        };
        svg += &match self.counts.len() {
            ..=MOST_APART => self.bars(height, foot),
            _ => self.skyline(height, foot),
        };
        svg += &line("axis", (LEFT, foot + 0.5), (RIGHT, foot + 0.5));
        let depth = self.counts.len().saturating_sub(1);
        let steps = if depth < 1000 { 20 } else { 10 };
        for distance in (0..=depth).step_by(round_step(depth as u64, steps) as usize) {
            let x = self.x(distance as f64);
            svg += &line("axis", (x, foot), (x, foot + 5.0));
            svg += &text("tick", "middle", x, foot + 20.0, &grouped(distance));
        }
        if let Some(x) = self.mean.map(|mean| self.x(mean)) {
            svg += &line("mean", (x, top - 4.0), (x, foot));
        }
        let title = text("measure", "middle", -(top + foot) / 2.0, MARGIN + 2.0, scale.title());
        svg + &format!("<g transform=\"rotate(-90)\">{title}</g>\n")
    }

    /// Each tells its count when it is pointed at.
    fn bars(&self, height: impl Fn(u64) -> f64, foot: f64) -> String {
        let width = (self.pitch() * 0.8).min(96.0);
        let bar = |(distance, &count): (usize, &u64)| {
            let (x, height) = (self.x(distance as f64) - width / 2.0, height(count));
            format!(
                "<rect class=\"bar\" x=\"{x:.2}\" y=\"{:.2}\" width=\"{width:.2}\" \
                 height=\"{height:.2}\"><title>{} at distance {distance}</title></rect>\n",
                foot - height,
                counted(count, "state"),
            )
        };
        self.counts.iter().enumerate().map(bar).collect()
    }

    /// Bars that touch, as one outline.
    fn skyline(&self, height: impl Fn(u64) -> f64, foot: f64) -> String {
        let (mut path, mut x) = (format!("M{LEFT} {foot}"), LEFT);
        for layers in self.counts.chunks(self.counts.len().div_ceil(MOST_BARS)) {
            x += layers.len() as f64 * self.pitch();
            let most = layers.iter().copied().max().unwrap_or(0);
            path += &format!("V{:.2}H{x:.2}", foot - height(most));
        }
        format!("<path class=\"bar\" d=\"{path}V{foot}Z\"/>\n")
    }
}

fn line(class: &str, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> String {
    format!("<path class=\"{class}\" d=\"M{x1:.2} {y1:.2}L{x2:.2} {y2:.2}\"/>\n")
}

fn text(class: &str, anchor: &str, x: f64, y: f64, content: &str) -> String {
    let place = format!("text-anchor=\"{anchor}\" x=\"{x:.2}\" y=\"{y:.2}\"");
    format!("<text class=\"{class}\" {place}>{}</text>\n", markup(content))
}

/// `text` as the content of an element. XML has no way to write U+FFFE and U+FFFF.
fn markup(text: &str) -> String {
    let text = escape(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn shortened(text: &str, columns: usize) -> String {
    match text.char_indices().nth(columns) {
        Some(_) => text.chars().take(columns - 1).chain(['…']).collect(),
        None => text.into(),
    }
}

fn wrapped(sentence: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in sentence.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_COLUMNS) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn svg(name: &str, counts: &[u64]) -> String {
        let mean = counts.first().map(|_| 0.0);
        Plot { name, counts, mean, measure: "Moves", shortfall: None }.to_svg()
    }

    #[test]
    fn a_name_stays_text() {
        let image = svg("<b>&\x1b\u{ffff}", &[1]);
        assert!(image.contains(">&lt;b&gt;&amp;\\u{1b}\u{fffd}: states by distance</text>"));
        assert!(!image.contains("<b>"));
    }

    #[test]
    fn any_counts_make_a_small_image_with_finite_numbers() {
        let deep: Vec<u64> = (1..1_000_000).collect();
        for counts in [&[][..], &[1], &[1, 0, 1], &[1, u64::MAX - 1], &deep] {
            let image = svg("p", counts);
            assert!(image.len() < 100_000 && !image.contains("NaN") && !image.contains("inf"));
        }
    }

    #[test]
    fn a_wide_range_gets_a_logarithmic_panel_too() {
        assert!(!svg("p", &[1, 3, 6]).contains("log scale"));
        assert!(svg("p", &[1, 300, 6]).contains("log scale"));
    }
}
