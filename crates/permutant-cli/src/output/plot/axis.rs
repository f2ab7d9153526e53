//! Scales with round ticks.

use crate::output::{grouped, rounded};

/// The axis of counts.
pub struct Scale {
    is_logarithmic: bool,
    /// The last is the top of the axis.
    ticks: Vec<u128>,
}

/// How far the foot of a logarithmic axis lies below 1, so that a single state still has a bar.
const FOOT: f64 = 0.5;

impl Scale {
    pub fn linear(most: u64) -> Self {
        let step = round_step(most, 6);
        let ticks = (0..=u128::from(most).div_ceil(step).max(1)).map(|index| index * step);
        Self { is_logarithmic: false, ticks: ticks.collect() }
    }

    pub fn logarithmic(most: u64) -> Self {
        let decades = most.saturating_sub(1).max(1).ilog10() + 1;
        let step = decades.div_ceil(5);
        let ticks = (0..=decades.div_ceil(step)).map(|index| 10u128.pow(index * step));
        Self { is_logarithmic: true, ticks: ticks.collect() }
    }

    pub fn title(&self) -> &str {
        if self.is_logarithmic { "States, log scale" } else { "States" }
    }

    /// How far up the axis `count` lies, from 0 to 1.
    pub fn share(&self, count: u128) -> f64 {
        let top = self.ticks[self.ticks.len() - 1] as f64;
        match self.is_logarithmic && count > 0 {
            true => ((count as f64).log10() + FOOT) / (top.log10() + FOOT),
            false => count as f64 / top,
        }
    }

    /// The share and the label of each tick.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let is_short = self.ticks.iter().all(|&tick| tick < 1_000_000);
        let label = move |tick| if is_short { grouped(tick) } else { rounded(tick as f64) };
        self.ticks.iter().map(move |&tick| (self.share(tick), label(tick)))
    }
}

/// The least of 1, 2, 5, 10, 20 and so on that covers `span` in at most `steps`.
pub fn round_step(span: u64, steps: u128) -> u128 {
    let mut round = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u128.pow(power)));
    round.find(|step| step * steps >= span.into()).expect("the steps grow without end")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_the_greatest_count() {
        let labels = |scale: Scale| scale.ticks().map(|t| t.1).collect::<Vec<_>>().join(" ");
        assert_eq!(labels(Scale::linear(1)), "0 1");
        assert_eq!(labels(Scale::linear(10_261)), "0 2,000 4,000 6,000 8,000 10,000 12,000");
        assert_eq!(labels(Scale::linear(1_400_000)), "0 500k 1M 1.5M");
        assert_eq!(labels(Scale::logarithmic(10_000)), "1 10 100 1,000 10,000");
        assert_eq!(labels(Scale::logarithmic(169_000_000)), "1 100 10k 1M 100M 10G");
        for most in [0, 1, 2, 999, 1001, u64::MAX] {
            for scale in [Scale::linear(most), Scale::logarithmic(most)] {
                assert!((0.0..=1.0).contains(&scale.share(most.into())), "{most}");
            }
        }
    }
}
