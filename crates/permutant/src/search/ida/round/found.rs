//! The first solutions in move order, gathered from walks that find them in any order.

use std::collections::{BTreeMap, HashMap};

use crate::options::Context;
use crate::resources::{Halt, Reservation};

pub(super) struct Found {
    most: usize,
    /// Each with its family, if it has one. Only the first of a family is kept.
    solutions: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
    firsts: HashMap<Vec<u8>, Vec<u8>>,
    /// All the solutions before this have been told.
    told: Vec<u8>,
    memory: Reservation,
}

impl Found {
    pub fn new(context: &Context) -> Result<Self, Halt> {
        let (solutions, firsts, told) = Default::default();
        Ok(Self {
            most: context.most_solutions(),
            solutions,
            firsts,
            told,
            memory: context.budget.reserve(0)?,
        })
    }

    pub fn add(&mut self, steps: &[u8], family: Option<Vec<u8>>) -> Result<(), Halt> {
        if let Some(family) = &family {
            if self.firsts.get(family).is_some_and(|first| first.as_slice() <= steps) {
                return Ok(());
            }
            let later = self.firsts.insert(family.clone(), steps.to_vec());
            later.and_then(|later| self.solutions.remove(&later));
        }
        self.solutions.insert(steps.to_vec(), family);
        if self.solutions.len() > self.most
            && let Some((_, Some(family))) = self.solutions.pop_last()
        {
            self.firsts.remove(&family);
        }
        // Each will be held once more, as moves of four bytes. The first is always granted.
        let held = self.solutions.len() + self.firsts.len() - 1;
        self.memory.resize((held * (5 * steps.len() + 130)) as u64)
    }

    /// The last that is wanted, as far as is known.
    fn last(&self) -> Option<&[u8]> {
        let is_full = self.solutions.len() >= self.most;
        self.solutions.last_key_value().filter(|_| is_full).map(|(last, _)| last.as_slice())
    }

    /// Whether a new solution that starts with `prefix` could be wanted.
    pub fn has_room_for(&self, prefix: &[u8]) -> bool {
        self.last().is_none_or(|last| prefix < last)
    }

    /// Whether the later of the solutions that start with `prefix` are not wanted.
    pub fn ends_within(&self, prefix: &[u8]) -> bool {
        self.last().is_some_and(|last| last.starts_with(prefix))
    }

    /// Tells the solutions before `prefix`, if it has not. No more of those may be added.
    pub fn tell_before(&mut self, prefix: &[u8], listener: &dyn Fn(&[u8])) {
        let told = std::mem::replace(&mut self.told, prefix.into());
        self.solutions.range(told..prefix.into()).for_each(|(steps, _)| listener(steps));
    }

    pub fn is_empty(&self) -> bool {
        self.solutions.is_empty()
    }

    pub fn into_solutions(self) -> Vec<Vec<u8>> {
        self.solutions.into_keys().collect()
    }
}
