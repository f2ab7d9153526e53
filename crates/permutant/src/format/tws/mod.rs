//! The definitions of twsearch (`.tws`) and of ksolve+ (`.def`), whose format it extends. Either
//! may use the other's keywords. They differ in that ksolve+ knows no rotations.

pub(super) mod lines;
mod marks;
mod move_limits;
mod open_cells;
mod rules;
pub(super) mod scramble;
mod successions;
pub(super) mod writer;

use super::draft::{DraftSetup, Text, too_many_moves};
use super::sets::derived::{DerivedMove, add_derived};
use super::sets::position::SetPosition;
use super::sets::rotations::{is_rotation_name, leave_out_rotations};
use super::sets::{MoveParts, Twists};
use crate::error::{ErrorKind, Result};
use crate::perm::ColdSort;
use crate::puzzle::dialect::{Dialect, Sets};
use crate::puzzle::limits::MAX_MOVES;
use crate::puzzle::setup::{Generator, Part};
use crate::puzzle::{Closure, Puzzle};
use lines::{KEYWORDS, TwsLines, Vectors, content, keyword, words};

const KSOLVE_KEYWORDS: &[&str] = KEYWORDS.split_at(9).1;

pub(super) fn has_sets(text: &str) -> bool {
    let is_set = |line| matches!(keyword(line), ("Set", rest) if !rest.starts_with('='));
    text.lines().map(content).any(is_set)
}

pub(super) fn has_ksolve_keyword(text: &str) -> bool {
    text.lines().any(|line| KSOLVE_KEYWORDS.contains(&content(line)))
}

pub(super) fn read_twsearch(text: &str, name: &str) -> Result<Puzzle> {
    TwsReader::new(text, name, false).read()
}

pub(super) fn read_ksolve(text: &str, name: &str) -> Result<Puzzle> {
    TwsReader::new(text, name, true).read()
}

struct TwsReader<'a> {
    lines: TwsLines<'a>,
    draft: DraftSetup<'a>,
    sets: Sets,
    derived: Vec<DerivedMove<'a>>,
    rules: rules::TwsRules<'a>,
    marks: Vec<marks::TwistMark<'a>>,
}

impl<'a> TwsReader<'a> {
    fn new(all: &'a str, name: &str, is_ksolve: bool) -> Self {
        let text = Text { all, kind: ErrorKind::Definition };
        Self {
            lines: TwsLines::new(text),
            draft: DraftSetup::new(text, name, Closure::Powers),
            sets: Sets { is_ksolve, ..Sets::default() },
            derived: Vec::new(),
            rules: rules::TwsRules::default(),
            marks: Vec::new(),
        }
    }

    fn read(mut self) -> Result<Puzzle> {
        while let Some(line) = self.lines.next() {
            self.statement(line)?;
        }
        let Self { lines, mut draft, sets, mut derived, rules, marks } = self;
        if draft.setup.solved.is_empty() {
            let help = "a definition has `Set` lines, then `Solved`, then its moves";
            return Err(lines.text.fault(&lines.text.all[..0], "there is no solved state", help));
        }
        // A move is printed under the first name that does it, which should be no alias.
        derived.cold_sort_by_key(|derived| !derived.searched);
        rules.apply(&mut draft, &sets, &lines)?;
        marks::add(&mut draft, &sets, &marks)?;
        add_derived(&mut draft, &derived)?;
        if !sets.is_ksolve {
            leave_out_rotations(&mut draft.setup, &derived, is_rotation_name);
        }
        draft.setup.dialect = Dialect::Sets(sets);
        successions::implied(&draft.finish()?, false)
    }

    fn statement(&mut self, line: &'a str) -> Result<()> {
        match keyword(line) {
            ("Name", "") => Ok(()),
            ("Name", name) => {
                self.draft.setup.name = name.into();
                Ok(())
            }
            ("Set", _) => self.set(line),
            ("Solved", _) => self.solved(line, 1),
            ("StartState", _) => self.solved(line, 0),
            ("Move", _) => self.written_move(line, 1, Twists::BySource),
            ("MoveTransformation", _) => self.written_move(line, 0, Twists::ByDestination),
            ("MoveAlias", rest) => {
                self.lines.fields::<3>(line, "MoveAlias NAME MOVE")?;
                self.derived_move(line, rest, false)
            }
            ("MoveSequence", rest) => self.derived_move(line, rest, true),
            // It only says what a scramble may leave open, and each scramble says what it does.
            ("Ignore", _) => self.lines.body(line, &self.sets).map(drop),
            // ksolve+ skips these too.
            ("Multiplicators" | "ParallelMoves" | "MoveLimits", _) => {
                let mut last = Some(line);
                while last.is_some_and(|last| words(last).last() != Some("End")) {
                    last = self.lines.within(line)?;
                }
                Ok(())
            }
            ("Illegal" | "Block" | "ForbiddenPairs" | "ForbiddenGroups", _) => {
                self.rules.read(line, &mut self.lines)
            }
            (word, _) => Err(self.lines.unknown(word, KEYWORDS)),
        }
    }

    fn set(&mut self, line: &'a str) -> Result<()> {
        let text = self.lines.text;
        let [_, name, size, orientations] =
            self.lines.fields(line, "Set NAME PIECES ORIENTATIONS")?;
        if !self.draft.setup.solved.is_empty() {
            return Err(text.fault(line, "this set comes too late", "move it above `Solved`"));
        }
        if name == "End" || name.starts_with(|c: char| c.is_ascii_digit() || c == '?') {
            let help = "use a name other than `End` that starts with a letter";
            return Err(text.fault(name, "a block could not name this set", help));
        }
        let orientations = self.lines.number(orientations)?.max(self.sets.is_ksolve.into());
        self.sets.add(name, self.lines.number(size)?, orientations, text, line)
    }

    fn solved(&mut self, line: &'a str, base: u32) -> Result<()> {
        let (text, setup) = (self.lines.text, &mut self.draft.setup);
        self.lines.fields::<1>(line, keyword(line).0)?;
        if self.sets.list.is_empty() {
            return Err(text.fault(line, "no set is declared yet", "put `Set` lines above this"));
        }
        if !setup.solved.is_empty() {
            return Err(text.fault(line, "there are two solved states", "keep one"));
        }
        let body = self.lines.body(line, &self.sets)?;
        let mut position = SetPosition::numbered(&self.sets, text, line);
        self.lines.overlay(&mut position, &body, &self.sets, base)?;
        setup.orientations = self.sets.orientations();
        self.draft.places.push((Part::Solved, line));
        position.define(setup)
    }

    fn written_move(&mut self, line: &'a str, base: u32, twists: Twists) -> Result<()> {
        let [_, name] = self.lines.fields(line, &format!("{} NAME", keyword(line).0))?;
        let mut parts = MoveParts { name, base, twists, changes: Vec::new() };
        for Vectors { set, labels, orientations } in self.lines.body(line, &self.sets)? {
            let lines = &self.lines;
            let sources: Vec<_> = labels.iter().map(|w| lines.number(w)).collect::<Result<_>>()?;
            let twists = orientations.iter().map(|word| lines.orientation(word, set, &self.sets));
            let twists: Vec<_> = twists.collect::<Result<_>>()?;
            let is_mark = |&(word, twist): &(&&str, &u8)| *twist == 0 && word.parse() != Ok(0);
            let marks = set.cells.clone().zip(orientations.iter().zip(&twists));
            let generator = self.draft.setup.generators.len();
            let marks = marks.filter(|(_, twist)| is_mark(twist));
            self.marks.extend(marks.map(|(cell, (at, _))| marks::TwistMark {
                generator,
                cell,
                at,
            }));
            parts.add(set, &sources, &twists, |cause, help| {
                lines.text.fault(labels[0], cause, help)
            })?;
        }
        self.draft.add_move(Generator::new(name, parts.finish()), line)
    }

    fn derived_move(&mut self, at: &'a str, rest: &str, searched: bool) -> Result<()> {
        let (name, sequence) = keyword(rest);
        if sequence.is_empty() {
            let help = "write `MoveSequence NAME MOVE MOVE ...`";
            return Err(self.lines.text.fault(at, "this sequence has no moves", help));
        }
        if self.derived.len() == MAX_MOVES {
            return Err(too_many_moves(self.lines.text, at));
        }
        self.derived.push(DerivedMove {
            name: name.into(),
            sequence: sequence.into(),
            searched,
            at,
        });
        Ok(())
    }
}
