//! When to get a table: once the search that it would save, of that which can be foreseen, is more
//! than it costs. Every engine asks here. All amounts are steps of one thread.

use super::Query;
use crate::options::Context;
use crate::resources::{Deadline, MILLISECOND};

/// An input waits for no table that costs more than this many times its own search.
const PATIENCE: f64 = 4000.0;
/// Each input that has been seen speaks for at most this many that wait.
const HORIZON: f64 = 16.0;
/// The work for an input has a heavy tail, so this much of the hardest is left out of the mean.
const TRIMMED: f64 = 0.5;

/// The inputs that have been searched with the present tables.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    inputs: f64,
    steps: f64,
    hardest: f64,
}

/// The work of one input with the present tables, and what else is known to come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub spent: f64,
    /// What its next step is forecast to take.
    pub next: f64,
    pub waiting: usize,
    pub batch_ends: bool,
    /// What a table may cost at most, so that half of the time is left to search with it.
    pub most_cost: f64,
}

/// A table that could be built or loaded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    pub cost: f64,
    /// The share of the search that it would save.
    pub saving: f64,
}

/// The search that can be foreseen with the present tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prospect {
    pub steps: f64,
    most_cost: f64,
}

impl Usage {
    pub fn record(&mut self, steps: f64) {
        self.inputs += 1.0;
        self.steps += steps;
        self.hardest = self.hardest.max(steps);
    }

    pub fn inputs(&self) -> f64 {
        self.inputs
    }

    /// New tables leave this `share` of the work. A large saving is too rough a guess to build on.
    pub fn rescale(&mut self, share: f64) {
        *self = match share {
            0.5.. => Self { steps: self.steps * share, hardest: self.hardest * share, ..*self },
            _ => Self::default(),
        };
    }

    pub fn prospect(&self, demand: Demand) -> Prospect {
        let (own, mut seen) = (demand.spent + demand.next, *self);
        seen.record(own);
        let mean = (seen.steps - TRIMMED * seen.hardest) / seen.inputs;
        let waiting = mean * (demand.waiting as f64).min(HORIZON * seen.inputs);
        // Work whose end is not in sight is taken to be half done.
        let unseen = if demand.batch_ends { 0.0 } else { self.steps };
        Prospect {
            steps: demand.next.max(demand.spent) + waiting.max(unseen),
            most_cost: demand.most_cost.min(PATIENCE * own),
        }
    }
}

impl Demand {
    /// That of an input before any search.
    pub fn of(query: Query<'_>, context: &Context) -> Self {
        let Query { waiting, batch_ends, deadline, .. } = query;
        let most_cost = deadline.capacity(|| context.threads.total()) as f64 / 2.0;
        Self { spent: 0.0, next: 0.0, waiting, batch_ends, most_cost }
    }

    pub fn times(self, share: f64) -> Self {
        Self { spent: self.spent * share, next: self.next * share, ..self }
    }
}

impl Prospect {
    pub fn pays_for(self, offer: Offer) -> bool {
        offer.cost <= self.most_cost && self.gain(offer) >= 0.0
    }

    fn gain(self, Offer { cost, saving }: Offer) -> f64 {
        saving * self.steps - cost
    }

    /// Of the offers that pay, the one that gains the most.
    pub fn choose<T>(self, offers: impl IntoIterator<Item = (T, Offer)>) -> Option<(T, Offer)> {
        let paying = offers.into_iter().filter(|&(_, offer)| self.pays_for(offer));
        paying.max_by(|a, b| self.gain(a.1).total_cmp(&self.gain(b.1)))
    }

    /// Counts a table that has been got as work, and says why it was.
    pub fn book(self, offer: Offer, deadline: Deadline<'_>, table: impl FnOnce() -> String) {
        deadline.count(0, offer.cost as u64);
        deadline.explain(|| {
            let [cost, steps] = [offer.cost, self.steps].map(|steps| steps / MILLISECOND as f64);
            let (table, saving) = (table(), 100.0 * offer.saving);
            format!(
                "got {table}, as that costs about {cost:.1} ms and saves about {saving:.0}% of \
                 {steps:.1} ms of search in sight"
            )
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: Offer = Offer { cost: 100.0, saving: 0.95 };
    const LARGE: Offer = Offer { cost: 3000.0, saving: 0.99 };

    fn choice(seen: &[f64], next: f64, waiting: usize, batch_ends: bool) -> Option<&'static str> {
        let mut usage = Usage::default();
        seen.iter().for_each(|&steps| usage.record(steps));
        let demand = Demand { spent: 0.0, next, waiting, batch_ends, most_cost: f64::INFINITY };
        usage.prospect(demand).choose([("small", SMALL), ("large", LARGE)]).map(|chosen| chosen.0)
    }

    #[test]
    fn a_larger_table_must_pay_for_what_it_adds() {
        let choices = [50.0, 5000.0, 100_000.0].map(|next| choice(&[], next, 0, true));
        assert_eq!(choices, [None, Some("small"), Some("large")]);
    }

    #[test]
    fn inputs_that_wait_pay_and_those_that_are_done_do_not() {
        assert_eq!(choice(&[10.0; 50], 10.0, 50, true), Some("small"));
        assert_eq!(choice(&[10.0; 50], 10.0, 2, true), None);
        // More may come down a pipe.
        assert_eq!(choice(&[10.0; 50], 10.0, 0, false), Some("small"));
    }

    #[test]
    fn one_hard_input_does_not_speak_for_a_whole_batch() {
        assert_eq!(choice(&[], 2000.0, 1000, true), Some("small"));
        assert_eq!(choice(&[2000.0; 9], 2000.0, 1000, true), Some("large"));
    }

    #[test]
    fn no_table_holds_up_an_easy_input_or_takes_most_of_the_time() {
        assert_eq!(choice(&[2000.0; 9], 0.01, 1000, true), None);
        let demand =
            Demand { spent: 0.0, next: 1e6, waiting: 0, batch_ends: true, most_cost: 500.0 };
        let prospect = Usage::default().prospect(demand);
        assert!(prospect.pays_for(SMALL) && !prospect.pays_for(LARGE));
    }
}
