//! The keywords that make moves illegal. They speak of the solved state's labels, so they are
//! applied once the whole file is read.

use std::collections::{HashMap, HashSet};

use super::lines::{TwsLines, keyword, words};
use crate::error::Result;
use crate::format::draft::DraftSetup;
use crate::format::sets::ranked;
use crate::puzzle::dialect::Sets;
use crate::puzzle::limits::MAX_MOVES;
use crate::puzzle::setup::Part;

/// Each rule as the words that it is written in.
#[derive(Default)]
pub(super) struct TwsRules<'a> {
    /// What follows `Illegal`.
    illegal: Vec<&'a str>,
    /// The head of each block, and its sets and numbers in turn.
    blocks: Vec<(&'a str, Vec<&'a str>)>,
    pairs: Vec<[&'a str; 2]>,
    groups: Vec<&'a str>,
    words: usize,
}

impl<'a> TwsRules<'a> {
    pub fn read(&mut self, head: &'a str, lines: &mut TwsLines<'a>) -> Result<()> {
        let (kind, rest) = keyword(head);
        if kind == "Illegal" {
            self.illegal.push(rest);
            return self.count(head, lines);
        }
        lines.fields::<1>(head, kind)?;
        let mut block = Vec::new();
        while let Some(line) = lines.within(head)? {
            self.count(line, lines)?;
            match kind {
                "Block" => block.extend(words(line)),
                "ForbiddenPairs" => self.pairs.push(lines.fields(line, "MOVE MOVE")?),
                _ => self.groups.push(line),
            }
        }
        self.blocks.extend((!block.is_empty()).then_some((head, block)));
        Ok(())
    }

    fn count(&mut self, line: &str, lines: &TwsLines) -> Result<()> {
        self.words += words(line).count();
        if self.words > MAX_MOVES {
            let cause = format!("the rules pass the limit of {MAX_MOVES} words");
            return Err(lines.text.fault(line, cause, "list fewer"));
        }
        Ok(())
    }

    pub fn apply(
        self,
        draft: &mut DraftSetup<'a>,
        sets: &Sets,
        lines: &TwsLines<'a>,
    ) -> Result<()> {
        self.forbid_states(draft, sets, lines)?;
        let DraftSetup { setup, places, text, .. } = draft;
        let mut counts = HashMap::<_, usize>::new();
        setup.solved.iter().for_each(|piece| *counts.entry(&piece.label).or_default() += 1);
        for (head, block) in self.blocks {
            let (mut set, mut labels) = (sets.named(block[0], *text, block[0])?, Vec::new());
            let mut named = HashSet::new();
            for word in block {
                match word.parse() {
                    Ok(number) => labels.push(sets.label(set, number)),
                    Err(_) if !named.insert(word) => {
                        let cause = format!(
                            "ksolve+ would join only the last pieces listed for {word}, not all"
                        );
                        return Err(text.fault(word, cause, "name each set once in a block"));
                    }
                    Err(_) => set = sets.named(word, *text, word)?,
                }
            }
            let is_shared = |label: &&String| counts.get(label).is_some_and(|&count| count > 1);
            if let Some(label) = labels.iter().find(is_shared).filter(|_| sets.is_ksolve) {
                let cause = format!(
                    "several pieces are {label}: the block may join all of them, or, as in ksolve+, any one"
                );
                return Err(text.fault(head, cause, "give joined pieces numbers of their own"));
            }
            places.push((Part::Block(setup.blocks.len()), head));
            setup.blocks.push(labels);
        }
        for (index, [first, second]) in self.pairs.into_iter().enumerate() {
            places.push((Part::ForbiddenPair(index), first));
            setup.forbidden_pairs.push((first.into(), second.into()));
        }
        for (index, line) in self.groups.into_iter().enumerate() {
            places.push((Part::ForbiddenGroup(index), line));
            setup.forbidden_groups.push(words(line).map(str::to_owned).collect());
        }
        Ok(())
    }

    fn forbid_states(
        &self,
        draft: &mut DraftSetup<'a>,
        sets: &Sets,
        lines: &TwsLines<'a>,
    ) -> Result<()> {
        let DraftSetup { setup, places, text, .. } = draft;
        let labels = sets.list.iter().map(|set| &setup.solved[set.cells.clone()]);
        let labels: Vec<_> =
            labels.map(|of_set| ranked(of_set.iter().map(|p| &*p.label))).collect();
        for &line in &self.illegal {
            let [name, slot, ref pieces @ ..] = words(line).collect::<Vec<_>>()[..] else {
                return Err(text.fault(
                    line,
                    "this names no slot",
                    "write `Illegal SET SLOT PIECE ...`",
                ));
            };
            let set = sets.named(name, *text, name)?;
            let labels = &labels[sets.by_name[name]];
            let index = |word, what: &str, count: usize| match lines.number(word)? as usize {
                number if (1..=count).contains(&number) => Ok(number - 1),
                number => Err(text.fault(
                    word,
                    format!("{name} has no {what} {number}"),
                    format!("here they count from 1 to {count}"),
                )),
            };
            let cell = set.cells.start + index(slot, "slot", set.cells.len())?;
            if pieces.is_empty() {
                return Err(text.fault(line, "this names no piece", "list them after the slot"));
            }
            for &word in pieces {
                let label = labels[index(word, "kind of piece", labels.len())?];
                places.push((Part::Forbidden(setup.forbidden.len()), word));
                setup.forbidden.push(vec![(cell, label.into())]);
            }
        }
        Ok(())
    }
}
