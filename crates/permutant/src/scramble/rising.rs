//! States that are spread evenly over a range of distances. Each distance has a stream of its own, and what
//! one cannot give is spread over the others.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::dealer::Dealer;
use super::pack::{Dealt, Pack};
use super::sequences::Sequences;
use super::stream::{Source, Stream};
use crate::error::{Error, ErrorKind, Result};

struct Rung {
    distance: u64,
    stream: Stream,
    states: Vec<Dealt>,
    /// How many of them are wanted.
    share: usize,
    is_exhausted: bool,
    /// Of its sampler. They are held back, as many distances would repeat them.
    warnings: Vec<String>,
}

/// The states in order, and after them the error that left them too few, if one did.
pub(super) fn rising(
    dealer: &mut Dealer,
    (pack, sequences): (&Pack, &Sequences),
    distances: RangeInclusive<u64>,
) -> Result<Vec<Result<Dealt>>> {
    let rung = |(number, distance)| {
        let stream = Stream::new(dealer, None, number)?;
        let (states, share, is_exhausted, warnings) = Default::default();
        Ok(Rung { distance, stream, states, share, is_exhausted, warnings })
    };
    let mut rungs = (0..).zip(distances).map(rung).collect::<Result<Vec<_>>>()?;
    let ended = fill(&mut rungs, dealer, (pack, sequences));
    let warnings = BTreeSet::from_iter(rungs.iter().flat_map(|rung| &rung.warnings));
    warnings.into_iter().for_each(|warning| dealer.context().options.control.warn(warning.clone()));
    let states = rungs.into_iter().flat_map(|rung| rung.states.into_iter().take(rung.share));
    Ok(states.map(Ok).chain(ended.err().map(Err)).collect())
}

fn fill(
    rungs: &mut [Rung],
    dealer: &mut Dealer,
    (pack, sequences): (&Pack, &Sequences),
) -> Result<()> {
    let (wanted, mut kind) = (pack.deal.count, ErrorKind::Usage);
    loop {
        let (spent, mut open): (Vec<_>, Vec<_>) =
            rungs.iter_mut().partition(|own| own.is_exhausted);
        let (found, places) = (spent.iter().map(|rung| rung.share).sum::<usize>(), open.len());
        if places == 0 {
            let cause = match kind {
                ErrorKind::Usage => format!(
                    "{wanted} different states are wanted, but the most there are is {found}"
                ),
                _ => format!("only {found} different states were found"),
            };
            return Err(Error::new(kind, cause).with_help("ask for fewer, or widen the range"));
        }
        (0..)
            .zip(&mut open)
            .for_each(|(place, rung)| rung.share = share(wanted - found, places, place));
        for rung in open.iter_mut().filter(|rung| rung.states.len() < rung.share) {
            match rung.fill(dealer, (pack, sequences)) {
                Ok(Ok(())) => continue,
                Ok(Err(shortage)) if shortage.kind() == ErrorKind::Limit => kind = ErrorKind::Limit,
                Err(error) if error.kind() != ErrorKind::Usage => return Err(error),
                _ => {}
            }
            (rung.is_exhausted, rung.share) = (true, rung.states.len());
        }
        if open.iter().all(|rung| !rung.is_exhausted) {
            let short = Vec::from_iter(spent.iter().map(|rung| rung.distance.to_string()));
            if !short.is_empty() {
                let warning = format!(
                    "too few states were found at distance {}, so the others have more",
                    short.join(", ")
                );
                dealer.context().options.control.warn(warning);
            }
            return Ok(());
        }
    }
}

/// What one of so many `places` gets of `total`. What does not divide goes to the first, the last, and evenly
/// between them.
fn share(total: usize, places: usize, place: usize) -> usize {
    let (extra, last) = (total % places, places - 1);
    let gaps = extra.saturating_sub(1).max(1);
    total / places + usize::from((0..extra).any(|own| (own * last + gaps / 2) / gaps == place))
}

impl Rung {
    /// The inner error tells that there are no more.
    fn fill(
        &mut self,
        dealer: &mut Dealer,
        (pack, sequences): (&Pack, &Sequences),
    ) -> Result<Result<()>> {
        dealer.turn_to(self.distance, self.share);
        self.stream.sampler = Some(dealer.sampler()?);
        self.warnings.extend(dealer.context().options.control.take_warnings());
        let (source, mut ended) = (Source { dealer, pack, sequences }, Ok(()));
        while self.states.len() < self.share && ended.is_ok() {
            let dealt = self.stream.take(source, self.share - self.states.len())?;
            ended = dealt.map(|dealt| self.states.push(dealt));
        }
        // A list of states may take much of the memory.
        self.stream.sampler = None;
        Ok(ended)
    }
}
