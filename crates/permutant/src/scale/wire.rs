//! Values as bytes, for messages and for files, in postcard's stable format. The public types get
//! stand-ins, so that their own shapes stay free to change.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Condition, Goal, Label, Piece, State, Want};
use crate::resources::Halt;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("every length is known, and a vector takes any")
}

/// `None` unless `bytes` are exactly one such value.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}

/// A value that another rank has sent.
pub(crate) fn received<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    decode(bytes).ok_or_else(garbled)
}

pub(crate) fn garbled() -> Error {
    Error::new(ErrorKind::System, "a message from another rank makes no sense")
        .with_help("every rank must run the same build of permutant")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WireState(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WireGoal(Vec<Vec<WireWant>>, usize);

/// A pattern is its wants, and then its conditions. Work folders store a variant by its place in this list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum WireWant {
    Any,
    Label(Label),
    Piece(Piece),
    Condition(Condition),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum WireHalt {
    Time,
    Memory,
    Depth,
    Cancelled,
    Effort,
    Stage,
}

/// Its kind is kept only as far as an exit status shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WireError {
    is_fault: bool,
    text: String,
}

impl From<State> for WireState {
    fn from(state: State) -> Self {
        Self(state.pieces)
    }
}

impl WireState {
    pub fn into_state(self) -> State {
        State::new(self.0)
    }
}

impl From<Goal> for WireGoal {
    fn from(goal: Goal) -> Self {
        let want = |want: &Want| match *want {
            Want::Any => WireWant::Any,
            Want::Label(label) => WireWant::Label(label),
            Want::Piece(piece) => WireWant::Piece(piece),
        };
        let mut patterns =
            Vec::from_iter(goal.patterns.iter().map(|own| Vec::from_iter(own.iter().map(want))));
        for (number, condition) in goal.conditions {
            patterns[number].push(WireWant::Condition(condition));
        }
        Self(patterns, goal.wildcards)
    }
}

impl WireGoal {
    pub fn into_goal(self) -> Goal {
        let mut goal = Goal::new(vec![Vec::new(); self.0.len()]).with_wildcards(self.1);
        for (number, wants) in self.0.into_iter().enumerate() {
            for want in wants {
                match want {
                    WireWant::Any => goal.patterns[number].push(Want::Any),
                    WireWant::Label(label) => goal.patterns[number].push(Want::Label(label)),
                    WireWant::Piece(piece) => goal.patterns[number].push(Want::Piece(piece)),
                    WireWant::Condition(condition) => goal.conditions.push((number, condition)),
                }
            }
        }
        goal
    }
}

impl From<Halt> for WireHalt {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Time => Self::Time,
            Halt::Memory => Self::Memory,
            Halt::Depth => Self::Depth,
            Halt::Cancelled => Self::Cancelled,
            Halt::Effort => Self::Effort,
            Halt::Stage => Self::Stage,
        }
    }
}

impl WireHalt {
    pub fn into_halt(self) -> Halt {
        match self {
            Self::Time => Halt::Time,
            Self::Memory => Halt::Memory,
            Self::Depth => Halt::Depth,
            Self::Cancelled => Halt::Cancelled,
            Self::Effort => Halt::Effort,
            Self::Stage => Halt::Stage,
        }
    }
}

impl From<&Error> for WireError {
    fn from(error: &Error) -> Self {
        Self { is_fault: error.kind() == ErrorKind::System, text: error.to_string() }
    }
}

impl WireError {
    pub fn into_error(self) -> Error {
        Error::new(if self.is_fault { ErrorKind::System } else { ErrorKind::Usage }, self.text)
    }
}
