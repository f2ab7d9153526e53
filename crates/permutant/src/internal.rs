//! What only the project's own front ends need. Like the items that are marked `#[doc(hidden)]`, none
//! of it is part of the interface, and any release may change it.

pub use crate::assist::assist;
pub use crate::figure::{Figure, Shape, Token};
pub use crate::format::input::{
    Columns, Input, InputKind, InputOptions, InputReader, Inputs, Problem,
};
pub use crate::format::kaggle::{Merged, Submission};
pub use crate::format::load::read_text;
pub use crate::format::text::read_sequence;
pub use crate::resources::{cap_puzzles, format_size, memory_in_use, parse_size, parse_time};
pub use crate::runtime::{Allocator, draft, is_signal_ignored, spare_address_space};
pub use crate::scale::Transport;
