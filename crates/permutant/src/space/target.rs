//! A goal as a test on packed states.

use super::encoding::Encoding;
use super::fields::Fields;
use crate::puzzle::{Goal, Want};

/// One pattern: a state matches where it equals `values` under `masks`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stencil {
    pub masks: Vec<u64>,
    pub values: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GoalTest {
    pub(super) stencils: Vec<Stencil>,
    pub(super) wildcards: usize,
}

impl GoalTest {
    pub fn new(encoding: &Encoding, goal: &Goal) -> Self {
        let fields = &encoding.fields;
        let stencil = |pattern: &Vec<Want>| Stencil {
            masks: fields.pack(pattern.iter().map(|&want| encoding.test(want).0)),
            values: fields.pack(pattern.iter().map(|&want| encoding.test(want).1)),
        };
        let stencils = goal.patterns.iter().map(stencil).collect();
        Self { stencils, wildcards: goal.wildcards.min(fields.cells()) }
    }

    pub fn patterns(&self) -> usize {
        self.stencils.len()
    }

    #[inline]
    pub fn accepts(&self, fields: &Fields, state: &[u64]) -> bool {
        self.stencils.iter().any(|Stencil { masks, values }| {
            let mut differing = 0;
            state.iter().zip(masks).zip(values).all(|((word, mask), value)| {
                let difference = (word ^ value) & mask;
                if self.wildcards == 0 {
                    return difference == 0;
                }
                differing += fields.nonzero(difference).count_ones() as usize;
                differing <= self.wildcards
            })
        })
    }
}
