//! When to get a table: once the search that it would save, of that which can be foreseen, is more
//! than it costs. Every engine asks here. All amounts are steps of one thread.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Query;
use crate::options::Context;
use crate::resources::{Deadline, Halt, MILLISECOND};
use crate::runtime::lock;

/// An input waits for no table that costs more than this many times its own search.
const PATIENCE: f64 = 4000.0;
/// Each input that has been seen speaks for at most this many that wait.
const HORIZON: f64 = 12.0;
/// The mean of the first few inputs is mostly too low, so up to this many that wait count for more.
const NEAREST: f64 = 8.0;
/// How much more, times four more than the inputs that have ended; and the same where the work is skewed.
const MORE: [f64; 2] = [6.0, 30.0];
/// That guess adds at most so much, so it buys no table that is long to wait for.
const MOST_GUESSED: f64 = 200.0 * MILLISECOND as f64;
/// A table that costs more than this many times the search so far must pay twice over, as a little more
/// search would tell better whether it does.
const UNSURE: f64 = 4.0;
/// A table that costs this much, and saves this share, is worth stopping other searches for.
const NOTABLE: Offer = Offer { cost: 5.0 * MILLISECOND as f64, saving: 0.5 };

/// The record by which one family of tables is bought. Shared by all the threads of a solver.
#[derive(Debug, Default)]
pub(super) struct Policy {
    usage: Mutex<Usage>,
    /// What the [`NOTABLE`] tables cost: all that were begun, and the one that is being got now.
    spending: AtomicU64,
    pending: AtomicU64,
}

/// The inputs that have been searched with the present tables.
#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    inputs: f64,
    steps: f64,
    hardest: f64,
    /// These two count those with earlier tables too.
    finished: f64,
    overruns: i32,
    /// Whether the mean of the work is several times its median.
    is_skewed: bool,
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
    /// How many times as much it may well turn out to be.
    doubt: f64,
    /// The search from which that is judged.
    seen: f64,
    most_cost: f64,
}

impl Policy {
    /// For inputs whose work differs a thousandfold, so that the first few tell even less.
    pub fn for_skewed_work() -> Self {
        Self { usage: Usage { is_skewed: true, ..Usage::default() }.into(), ..Self::default() }
    }

    /// Notes the work of a finished input.
    pub fn record(&self, steps: f64) {
        let usage = &mut *lock(&self.usage);
        usage.add(steps);
        usage.finished += 1.0;
    }

    /// The inputs that have ended, with any tables.
    pub fn finished(&self) -> usize {
        lock(&self.usage).finished as usize
    }

    pub fn inputs(&self) -> f64 {
        lock(&self.usage).inputs
    }

    pub fn prospect(&self, demand: Demand) -> Prospect {
        lock(&self.usage).prospect(demand)
    }

    /// What an input must have spent before `offer` is bought or waited for; `None` if it never is.
    pub fn due(&self, demand: Demand, offer: Offer) -> Option<f64> {
        let usage = *lock(&self.usage);
        let is_due = |&spent: &f64| {
            let prospect = usage.prospect(Demand { spent, ..demand });
            prospect.pays_for(offer) || self.is_worth_a_wait(prospect)
        };
        let more = |&spent: &f64| (spent < offer.cost).then_some(1.25 * spent + 1e4);
        std::iter::successors(Some(demand.spent), more).find(is_due)
    }

    /// Whether another thread is getting a table, which this one had better help with.
    pub fn is_worth_a_wait(&self, prospect: Prospect) -> bool {
        (1.0..=prospect.most_cost).contains(&(self.pending.load(Relaxed) as f64))
    }

    /// It grows whenever a search had better stop, and take up new tables.
    pub fn spending(&self) -> u64 {
        self.spending.load(Relaxed)
    }

    /// Has `obtain` get a table, and give its description unless it cannot be had. Counts it as work,
    /// and says why it was got. Only one thread at a time may do so.
    pub fn buy(
        &self,
        prospect: Prospect,
        offer: Offer,
        deadline: Deadline<'_>,
        obtain: impl FnOnce() -> Result<Option<String>, Halt>,
    ) -> Result<bool, Halt> {
        if offer.cost >= NOTABLE.cost && offer.saving >= NOTABLE.saving {
            self.pending.store(offer.cost as u64, Relaxed);
            self.spending.fetch_add(offer.cost as u64, Relaxed);
        }
        let (obtained, usage) = (obtain(), &mut *lock(&self.usage));
        self.pending.store(0, Relaxed);
        usage.overruns += i32::from(obtained == Err(Halt::Time));
        let Some(table) = obtained? else { return Ok(false) };
        usage.rescale(1.0 - offer.saving);
        deadline.count(0, offer.cost as u64);
        deadline.explain(|| {
            let [cost, steps] =
                [offer.cost, prospect.steps].map(|steps| steps / MILLISECOND as f64);
            let saving = 100.0 * offer.saving;
            format!(
                "got {table}, as that costs about {cost:.1} ms and saves about {saving:.0}% of \
                 {steps:.1} ms of search in sight"
            )
        });
        Ok(true)
    }
}

impl Usage {
    fn add(&mut self, steps: f64) {
        self.inputs += 1.0;
        self.steps += steps;
        self.hardest = self.hardest.max(steps);
    }

    /// New tables leave this `share` of the work. A large saving is too rough a guess to build on.
    fn rescale(&mut self, share: f64) {
        let Self { steps, hardest, finished, overruns, is_skewed, .. } = *self;
        *self = match share {
            0.5.. => Self { steps: steps * share, hardest: hardest * share, ..*self },
            _ => Self { finished, overruns, is_skewed, ..Self::default() },
        };
    }

    fn prospect(&self, demand: Demand) -> Prospect {
        let (own, mut seen) = (demand.spent + demand.next, *self);
        seen.add(own);
        // The work has a heavy tail, so half of the hardest is left out.
        let (mean, waiting) =
            ((seen.steps - seen.hardest / 2.0) / seen.inputs, demand.waiting as f64);
        // Work whose end is not in sight is taken to be half done.
        let unseen = if demand.batch_ends { 0.0 } else { self.steps };
        let [usual, skewed] = MORE.map(|more| {
            let more = waiting.min(NEAREST) * more / (4.0 + self.finished);
            let waiting = mean * (waiting.min(HORIZON * seen.inputs) + more);
            demand.next.max(demand.spent) + waiting.max(unseen)
        });
        let steps = if self.is_skewed { skewed.min(usual + MOST_GUESSED) } else { usual };
        // Until an input has ended, nothing tells how many rounds are to come.
        let possible = usual * (1.0 + 4.0 / (1.0 + self.finished).powi(2));
        Prospect {
            steps,
            seen: seen.steps,
            doubt: (possible / steps).max(1.0),
            // A forecast was too hopeful, and the next input should not lose its time too.
            most_cost: demand.most_cost().min(demand.most_cost / 4_f64.powi(self.overruns.min(20))),
        }
    }
}

impl Demand {
    /// That of an input before any search.
    pub fn of(query: Query<'_>, context: &Context) -> Self {
        let Query { waiting, batch_ends, deadline, .. } = query;
        let most_cost = deadline.capacity(|| context.threads.total()) as f64 / 2.0;
        // While some inputs wait, each other thread has one too.
        let waiting = if waiting > 0 { waiting + context.threads.total() - 1 } else { 0 };
        Self { spent: 0.0, next: 0.0, waiting, batch_ends, most_cost }
    }

    /// What a table may cost for this input to wait for it.
    pub fn most_cost(self) -> f64 {
        self.most_cost.min(PATIENCE * (self.spent + self.next))
    }

    pub fn times(self, share: f64) -> Self {
        Self { spent: self.spent * share, next: self.next * share, ..self }
    }
}

impl Prospect {
    pub fn pays_for(self, Offer { cost, saving }: Offer) -> bool {
        let margin = if cost > UNSURE * self.seen { 2.0 } else { 1.0 };
        cost <= self.most_cost && margin * cost <= saving * self.steps
    }

    /// Of the offers that pay, the one that gains the most if the search goes on as it may well.
    pub fn choose<T>(self, offers: impl IntoIterator<Item = (T, Offer)>) -> Option<(T, Offer)> {
        let gain = |offer: &Offer| offer.saving * self.doubt * self.steps - offer.cost;
        let paying = offers.into_iter().filter(|&(_, offer)| self.pays_for(offer));
        paying.max_by(|a, b| gain(&a.1).total_cmp(&gain(&b.1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: Offer = Offer { cost: 100.0, saving: 0.95 };
    const LARGE: Offer = Offer { cost: 3000.0, saving: 0.99 };

    fn choice(seen: &[f64], next: f64, waiting: usize, batch_ends: bool) -> Option<&'static str> {
        let usage = Policy::default();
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
    fn the_first_inputs_of_skewed_work_count_for_more() {
        let pays = |policy: Policy| {
            [2.0, 6.0, 3.0, 16.0].into_iter().for_each(|steps| policy.record(steps));
            let demand =
                Demand { spent: 0.0, next: 1.0, waiting: 6, batch_ends: true, most_cost: 1e9 };
            policy.prospect(demand).pays_for(SMALL)
        };
        assert!(pays(Policy::for_skewed_work()) && !pays(Policy::default()));
    }

    #[test]
    fn one_hard_input_does_not_speak_for_a_whole_batch() {
        assert_eq!(choice(&[20.0; 9], 2000.0, 100, true), Some("small"));
        assert_eq!(choice(&[2000.0; 9], 2000.0, 1000, true), Some("large"));
    }

    #[test]
    fn a_table_that_would_only_just_pay_waits_for_more_inputs() {
        assert_eq!(choice(&[1.0; 11], 1.0, 130, true), None);
        assert_eq!(choice(&[1.0; 29], 1.0, 130, true), Some("small"));
    }

    #[test]
    fn others_wait_for_a_purchase_and_one_that_overran_is_not_tried_again() {
        let (policy, control) = (Policy::default(), crate::Control::default());
        let demand = Demand { spent: 0.0, next: 1e9, waiting: 0, batch_ends: true, most_cost: 2e8 };
        let (prospect, offer) = (policy.prospect(demand), Offer { cost: 1e8, saving: 0.9 });
        let bought = policy.buy(prospect, offer, Deadline::new(&control, None), || {
            assert!(policy.is_worth_a_wait(prospect) && policy.spending() > 0);
            assert!(!policy.is_worth_a_wait(policy.prospect(Demand { next: 1.0, ..demand })));
            Err(Halt::Time)
        });
        assert_eq!(bought, Err(Halt::Time));
        assert!(prospect.pays_for(offer) && !policy.prospect(demand).pays_for(offer));
        assert!(!policy.is_worth_a_wait(prospect));
    }

    #[test]
    fn no_table_holds_up_an_easy_input_or_takes_most_of_the_time() {
        assert_eq!(choice(&[2000.0; 9], 0.01, 1000, true), None);
        let demand =
            Demand { spent: 0.0, next: 1e6, waiting: 0, batch_ends: true, most_cost: 500.0 };
        let prospect = Policy::default().prospect(demand);
        assert!(prospect.pays_for(SMALL) && !prospect.pays_for(LARGE));
    }
}
