//! Lower bounds on the distance to a goal.

pub(crate) mod sliding;
