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
        let mask = |want: &Want| match want {
            Want::Any => 0,
            Want::Label(_) => fields.class_mask(),
            Want::Piece(_) => fields.mask(),
        };
        let value = |want: &Want| match *want {
            Want::Any => 0,
            Want::Label(label) => fields.join(encoding.class(label), 0),
            Want::Piece(piece) => encoding.field(piece),
        };
        let stencil = |pattern: &Vec<Want>| Stencil {
            masks: fields.pack(pattern.iter().map(mask)),
            values: fields.pack(pattern.iter().map(value)),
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
