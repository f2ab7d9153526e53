//! Tables that are saved while they are built, so that runs too short to finish one can add to it.
//!
//! A stored body is arrays of 32-bit words, each after its length. In a draft, the last has [`OPEN`] in
//! place of its length.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::options::Context;
use crate::resources::{Held, Quota, Stop};
use crate::table::Key;

const OPEN: u32 = u32::MAX;
/// Ends the description of a draft.
const UNFINISHED: &str = ", unfinished";
/// How long another process may take over the same table.
const PATIENCE: Duration = Duration::from_secs(10);
/// The least steps between two drafts, for each word that they have.
const STEPS_FOR_A_WORD: u64 = 4;
/// What it takes to go on from a draft and save another, for each word.
const STEPS_TO_RESUME: u64 = 20;
/// The first draft is saved after one part in this many of the run, as tables get only a share of it.
const PARTS: u64 = 12;

#[derive(Debug)]
pub(super) struct Arrays {
    body: Held<u32>,
    ranges: Vec<Range<usize>>,
    is_draft: bool,
}

impl Arrays {
    fn new(body: Held<u32>) -> Option<Self> {
        let (mut ranges, mut at, mut is_draft) = (Vec::new(), 0, false);
        while let Some(&length) = body.get(at) {
            is_draft = length == OPEN;
            let end = if is_draft { body.len() } else { at + 1 + length as usize };
            ranges.push(at + 1..end);
            at = end;
        }
        (at == body.len()).then_some(Self { body, ranges, is_draft })
    }

    pub fn get(&self, number: usize) -> &[u32] {
        &self.body[self.ranges[number].clone()]
    }
}

#[derive(Clone, Copy)]
pub(in super::super) struct Drafting<'a> {
    pub context: &'a Context,
    /// The steps that the whole run has.
    pub steps: u64,
    /// Set once any table has to be built.
    pub is_building: &'a AtomicBool,
}

impl Drafting<'_> {
    /// Whether the cache has more than a draft.
    pub(super) fn has(&self, key: &Key) -> bool {
        let description = self.context.store.entry(key).and_then(|table| table.description);
        description.is_some_and(|own| !own.ends_with(UNFINISHED))
    }

    /// Loads `count` arrays, or builds and saves them. `advance` gets those that are done, and what it has
    /// so far of the next. It is [`Stop::Spent`] if the run is too short to add to the draft.
    pub(super) fn obtain(
        &self,
        (key, description): (&Key, &str),
        count: usize,
        quota: &Quota<'_>,
        mut advance: impl FnMut(&[Vec<u32>], &mut Vec<u32>, &mut Quota<'_>) -> Result<(), Stop>,
    ) -> Result<Arrays, Stop> {
        let (Context { store, budget, threads, .. }, deadline) = (self.context, quota.deadline);
        let mut draft = None::<Arrays>;
        let load = || {
            if draft.is_some() {
                return Ok(None);
            }
            let arrays = store.load(key, budget, threads, deadline)?.and_then(Arrays::new);
            draft = arrays.filter(|own| own.ranges.len() == count || own.is_draft);
            Ok(draft.take_if(|own| !own.is_draft))
        };
        let claim = match store.load_or_claim(key, PATIENCE, deadline, load)? {
            Ok(arrays) => return Ok(arrays),
            Err(claim) => claim,
        };
        let to_resume = draft.as_ref().map_or(0, |own| own.body.len() as u64 * STEPS_TO_RESUME);
        if to_resume > self.steps {
            return Err(Stop::Spent);
        }
        self.is_building.store(true, Relaxed);
        let copied = |own: Arrays| (0..own.ranges.len()).map(|at| own.get(at).to_vec()).collect();
        let mut done: Vec<Vec<u32>> = draft.map_or(Vec::new(), copied);
        let (mut open, mut memory) = (done.pop().unwrap_or_default(), budget.reserve(0)?);
        let (mut interval, words) =
            (self.steps / PARTS, |done: &[Vec<u32>]| done.iter().map(Vec::len).sum::<usize>());
        loop {
            let before = words(&done) + open.len();
            let steps = interval.max(STEPS_FOR_A_WORD * before as u64);
            let (own, mut result) = (&mut quota.with_steps(steps), Ok(()));
            while done.len() < count && result.is_ok() {
                memory.resize(4 * words(&done) as u64)?;
                result = advance(&done, &mut open, own);
                done.extend(result.is_ok().then(|| std::mem::take(&mut open)));
            }
            result.or_else(|stop| if stop == Stop::Spent { Ok(()) } else { Err(stop) })?;
            // One piece of work may take longer than the interval.
            interval = interval.saturating_add(interval / 2);
            let mut parts = Vec::from_iter(done.iter().map(|own| (own.len() as u32, own)));
            parts.extend(result.is_err().then_some((OPEN, &open)));
            let mut body = budget.zeroed(parts.iter().map(|part| 1 + part.1.len()).sum())?;
            parts.into_iter().fold(0, |at, (length, own)| {
                body[at] = length;
                body[at + 1..][..own.len()].copy_from_slice(own);
                at + 1 + own.len()
            });
            let suffix = if result.is_err() { UNFINISHED } else { "" };
            if let Err(error) = store.save(&claim, &(description.to_owned() + suffix), &body) {
                deadline.control.warn(error.to_string());
                interval = u64::MAX;
            }
            if result.is_ok() {
                return Ok(Arrays::new(body).expect("each array has its length"));
            }
        }
    }
}
