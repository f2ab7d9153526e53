//! Many states, each in a text of its own.

use super::read::{Reading, Role};
use super::template::Template;
use super::vocabulary::Vocabulary;
use crate::puzzle::{Puzzle, States};

impl Puzzle {
    /// The first of `texts`, up to one that is no whole state, and as many as a list holds.
    pub(crate) fn read_states<S: AsRef<str>>(&self, texts: &[S], role: Role) -> States {
        let (vocabulary, mut states) = (Vocabulary::of(self), States::new(self));
        let mut template: Option<Template> = None;
        for text in texts.iter().map(S::as_ref).take(states.capacity()) {
            let read = |template: &mut Template| {
                template.read(text.as_bytes(), &mut states.pieces, |rest| {
                    matches!(rest, b"" | b"\n" | b"\r\n").then_some(rest)
                })
            };
            if template.as_mut().and_then(read).is_some() {
                continue;
            }
            let Ok(reading) = vocabulary.read_text(text, role) else { break };
            let (Reading::State(state) | Reading::FromZero(state)) = &reading else { break };
            states.pieces.extend(&state.pieces);
            let lines = vocabulary.body(text).ok().filter(|lines| {
                !self.is_pictured()
                    && vocabulary.read(lines, role, false).is_ok_and(|plain| plain == reading)
            });
            template =
                lines.and_then(|lines| Template::learn(&vocabulary, &lines, &reading, template));
        }
        states
    }
}
