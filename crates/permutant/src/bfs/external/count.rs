//! A count in slabs from start to end. All ranks take the same steps, and learn the same of each
//! layer, but only rank 0 saves the checkpoints.

use super::checkpoint::{self, Checkpoint, LayerReport};
use crate::analysis::Structure;
use crate::bfs::census::{
    DENSE_SPEEDUP, MOST_NUMBERED, STEPS_FOR_STRUCTURE, foresee, miscount, unless_too_costly,
};
use crate::bfs::dense::{Dense, DenseCount, Reach};
use crate::bfs::packed::PackedSlabs;
use crate::bfs::slabs::{Cut, LayerStep, SlabContext, SlabMethod, SlabStore, Stepper};
use crate::bfs::{Census, Origin};
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::Puzzle;
use crate::resources::{Activity, Halt, Quota, Stop};
use crate::runtime::files::free_space;
use crate::scale::{Folder, Setback, wire};

/// The code that only such a count runs, and the buffers of its files.
const OWN_BYTES: u64 = 4 << 20;
/// With more states, the first layers are counted sooner than a numbering is set up.
const SLOW_TO_NUMBER: f64 = (1u64 << 36) as f64;

struct ExternalBfs<'a> {
    site: &'a SlabContext<'a>,
    /// Only rank 0 has it.
    folder: Option<&'a Folder>,
    checkpoint: Option<Checkpoint>,
    census: Census,
}

/// Only rank 0 has the `folder`, and only its census has the farthest states.
pub(super) fn undertake(
    puzzle: &Puzzle,
    origin: Origin<'_>,
    is_timed: bool,
    site: &SlabContext<'_>,
    folder: Option<&Folder>,
) -> Result<Census> {
    let mut external_bfs =
        ExternalBfs { site, folder, checkpoint: None, census: Census::default() };
    let halt = match external_bfs
        .run(puzzle, origin, is_timed)
        .inspect_err(|why| site.team.give_up(why))
    {
        Ok(halt) => halt,
        Err(Setback::Halted(halt)) => Some(halt),
        Err(Setback::Failed(error)) => return Err(error),
    };
    let mut counts = external_bfs.checkpoint.map_or_else(Vec::new, |checkpoint| checkpoint.counts);
    counts
        .truncate(usize::try_from(site.context.max_cost()).unwrap_or(usize::MAX).saturating_add(1));
    while counts.pop_if(|count| *count == 0).is_some() {}
    Ok(Census { counts, halt, ..external_bfs.census })
}

impl ExternalBfs<'_> {
    /// Gives the limit that ended the count between two layers, if one did.
    fn run(
        &mut self,
        puzzle: &Puzzle,
        origin: Origin<'_>,
        is_timed: bool,
    ) -> Result<Option<Halt>, Setback> {
        let site @ SlabContext { context, deadline, team, slab_store, .. } = self.site;
        let _own = context.budget.reserve(OWN_BYTES.min(context.budget.limit() / 2))?;
        if let Some(SlabStore { names, .. }) = slab_store {
            self.folder.is_none().then(|| names.check_shared()).transpose()?;
            self.checkpoint = Checkpoint::load(names)?;
            self.checkpoint.iter().try_for_each(|old| old.verify(names, site))?;
        }
        let is_complete = self.checkpoint.as_ref().is_some_and(Checkpoint::is_complete);
        let mut method = match choose(puzzle, origin, self.checkpoint.as_ref(), is_timed, site)? {
            Ok(method) => method,
            Err(_) if is_complete => return self.recall("take more memory to list"),
            Err(needed) => {
                self.census.memory_needed = needed.map(|bytes| context.cap_for(bytes));
                return Err(Halt::Memory.into());
            }
        };
        let is_packed = |old: &mut Checkpoint| matches!(old.cut, Cut::Hashed { .. });
        if method.size().is_some() && self.checkpoint.take_if(is_packed).is_some() {
            deadline
                .control
                .note("starting again, in a way that is faster for the whole count".into());
        }
        let cut = self.checkpoint.as_ref().map(|checkpoint| checkpoint.cut);
        let fingerprint =
            [&[u8::from(cfg!(target_endian = "big"))], &*method.fingerprint()].concat();
        if self.checkpoint.as_ref().is_some_and(|old| old.fingerprint != fingerprint) {
            return match is_complete {
                true => self.recall("were numbered in another way"),
                false => Err(self.misfit().into()),
            };
        }
        if is_complete {
            team.exchange(&[], *deadline)?;
            self.tidy();
            deadline.control.note("the folder holds the finished count".into());
            return self.conclude(&*method, false);
        }
        let size = method.size();
        let mut stepper = method.stepper(cut, site)?.ok_or_else(|| self.misfit())?;
        self.set_out(fingerprint, &*stepper)?;
        let is_cut_short = self.count(size, &mut *stepper);
        drop(stepper);
        if !matches!(is_cut_short, Err(Setback::Failed(_))) {
            self.tidy();
        }
        self.conclude(&*method, is_cut_short?)
    }

    /// Gives a finished count without its farthest states. Other ranks may have no such trouble, and
    /// wait for this one.
    fn recall(&self, trouble: &str) -> Result<Option<Halt>, Setback> {
        self.site.team.exchange(&[], self.site.deadline)?;
        self.site.deadline.control.note(format!("the farthest states {trouble}"));
        Ok(self.goes_deeper().then_some(Halt::Depth))
    }

    /// Makes sure that the ranks and the checkpoint agree, and clears the folder for the next layer.
    fn set_out(&mut self, fingerprint: Vec<u8>, stepper: &dyn Stepper) -> Result<(), Setback> {
        let SlabContext { deadline, team, slab_store, .. } = self.site;
        let counts = self.checkpoint.as_ref().map(|checkpoint| &checkpoint.counts);
        let plan = wire::encode(&(&fingerprint, stepper.cut(), counts));
        if team.exchange(&plan, *deadline)?.iter().any(|other| *other != plan) {
            let cause = "the ranks do not number the states alike, or see other checkpoints";
            let help = "give them all the same build of permutant, and the same --memory";
            return Err(Error::new(ErrorKind::Usage, cause).with_help(help).into());
        }
        let new = || Checkpoint::new(fingerprint, stepper);
        let checkpoint = self.checkpoint.get_or_insert_with(new);
        if !checkpoint.fits(stepper) {
            return Err(self.misfit().into());
        }
        if slab_store.is_some() {
            let first = self.folder.filter(|_| checkpoint.counts.is_empty());
            first.iter().try_for_each(|folder| checkpoint.save(folder, &[]))?;
            self.tidy();
            self.announce(stepper);
            // Nobody may start a file while strays are being removed.
            team.exchange(&[], *deadline)?;
        }
        Ok(())
    }

    fn tidy(&self) {
        if let (Some(folder), Some(checkpoint)) = (self.folder, &self.checkpoint) {
            checkpoint.tidy(folder);
        }
    }

    /// Whether an earlier run has counted states beyond this one's greatest depth.
    fn goes_deeper(&self) -> bool {
        let counts = self.checkpoint.iter().flat_map(|checkpoint| &checkpoint.counts);
        (0..)
            .zip(counts)
            .any(|(distance, &count)| distance > self.site.context.max_cost() && count > 0)
    }

    fn misfit(&self) -> Error {
        let path =
            self.site.slab_store.as_ref().map(|slab_store| checkpoint::path(&slab_store.names));
        Error::new(ErrorKind::Usage, "the checkpoint numbers the states in another way")
            .in_file(&path.unwrap_or_default())
            .with_help("give the --memory that the count began with, or name another folder")
    }

    fn announce(&self, stepper: &dyn Stepper) {
        let (Some(folder), Some(checkpoint)) = (self.folder, &self.checkpoint) else { return };
        let control = self.site.deadline.control;
        if let Some(depth) = checkpoint.counts.len().checked_sub(1) {
            control.note(format!("carrying on from distance {depth}"));
        }
        let free = free_space(folder.names.folder()).map(|free| free + checkpoint.disk());
        control.note(stepper.disk().describe(free));
    }

    /// Whether states lie beyond the greatest depth. `size` is that of the [`SlabMethod`].
    fn count(
        &mut self,
        size: Option<(u64, u64)>,
        stepper: &mut dyn Stepper,
    ) -> Result<bool, Setback> {
        let site @ SlabContext { context, deadline, team, .. } = self.site;
        let Some(checkpoint) = &mut self.checkpoint else { return Ok(false) };
        while !checkpoint.is_complete() {
            let (distance, counted) = (checkpoint.counts.len() as u64, checkpoint.counts.iter());
            let (last, counted) = (counted.clone().next_back(), counted.sum::<u64>());
            let left = size.map(|(total, most)| (total.saturating_sub(counted), most));
            if distance > context.max_cost() && left.is_some_and(|(left, _)| left > 0) {
                return Ok(true);
            }
            deadline.check()?;
            deadline.control.report(Activity::Counting, distance.min(context.max_cost()));
            site.slab_store.iter().for_each(|slab_store| slab_store.begin_layer(distance));
            let (is_first, is_deepest) = (distance == 0, distance == context.max_cost());
            let may_be_last = is_deepest
                || left
                    .zip(last)
                    .is_none_or(|((left, most), last)| left <= last.saturating_mul(most));
            let step = LayerStep { index: &checkpoint.index, is_first, is_deepest, may_be_last };
            let mut growth = stepper.advance(step)?;
            stepper.thin(&mut growth.sample);
            let (own, mut sample) = (growth.count, std::mem::take(&mut growth.sample));
            let mut reports = vec![checkpoint.report(growth, stepper, site)?];
            if team.rank() > 0 {
                team.send(0, wire::encode(&std::mem::take(&mut sample)));
            }
            team.end_round(&wire::encode(&reports[0]));
            let [samples, words] = team.collect_round(*deadline)?;
            for word in words {
                reports.push(wire::received::<LayerReport>(&word)?);
            }
            for more in samples {
                sample.extend(wire::received::<Vec<u64>>(&more)?);
                stepper.thin(&mut sample);
            }
            let count: u64 = reports.iter().map(|report| report.growth.count).sum();
            deadline.control.add_states(count - own);
            if count > 0 && distance > context.max_cost() {
                return Ok(true);
            }
            let unused = checkpoint.update(reports)?;
            checkpoint.counts.push(count);
            if count > 0 {
                // A rank that knew better has sent none.
                let is_last = left.is_none_or(|(left, _)| count >= left) || is_deepest;
                checkpoint.sample = if is_last { sample } else { Vec::new() };
            }
            self.folder.iter().try_for_each(|folder| checkpoint.save(folder, &unused))?;
        }
        Ok(false)
    }

    /// Checks the total, and lists the farthest states.
    fn conclude(&mut self, method: &dyn SlabMethod, is_cut: bool) -> Result<Option<Halt>, Setback> {
        let site @ SlabContext { deadline, farthest, .. } = self.site;
        let Some(checkpoint @ Checkpoint { counts, sample, .. }) = &self.checkpoint else {
            return Ok(None);
        };
        let total = checkpoint.states();
        if checkpoint.is_complete() && method.size().is_some_and(|(all, _)| all != total) {
            return Err(miscount().into());
        }
        let depth = counts.iter().rposition(|&count| count > 0).unwrap_or(0);
        let goes_deeper = self.goes_deeper();
        if site.team.rank() == 0 && !goes_deeper {
            self.census.farthest = method.list(sample, *farthest, site)?;
        }
        let there_are = counts.get(depth).map_or(0, |&count| count);
        if (self.census.farthest.len() as u64) < there_are.min(*farthest as u64) {
            deadline
                .control
                .note("the folder has no more of the farthest states than are given".into());
        }
        Ok((is_cut || goes_deeper).then_some(Halt::Depth))
    }
}

/// The method, or else about the memory that this rank would need, if that is known.
type ChosenMethod<'a> = Result<Box<dyn SlabMethod + 'a>, Option<f64>>;

/// Chooses how the states are named. Every rank, and every later run, must choose the same, so the
/// choice depends on the memory only where nothing else would fit.
///
/// With `is_timed`, the first layers will do. A count that began with those, on packed states, gets a
/// numbering if starting again with that is sooner done.
fn choose<'a>(
    puzzle: &'a Puzzle,
    origin: Origin<'a>,
    earlier: Option<&Checkpoint>,
    is_timed: bool,
    site: &SlabContext<'_>,
) -> Result<ChosenMethod<'a>, Halt> {
    let (context, budget) = (site.context, &site.context.budget);
    let packed = |states| {
        Ok(Ok(Box::new(PackedSlabs::new(puzzle, origin, states, budget, site.deadline)?) as _))
    };
    let quota = &mut Quota::new(STEPS_FOR_STRUCTURE, budget, site.deadline);
    let structure = Structure::new(puzzle);
    let Some((start, states)) = unless_too_costly(foresee(&structure, origin, quota))? else {
        return packed(None);
    };
    let has_depth = context.options.max_depth.is_some();
    let takes_first_layers = match earlier.map(|old| (old.cut, old.states() as f64)) {
        Some((Cut::Hashed { .. }, counted)) if counted * DENSE_SPEEDUP >= states => {
            return packed(Some(states));
        }
        Some((cut, _)) => matches!(cut, Cut::Hashed { .. }),
        None => has_depth || is_timed,
    };
    if takes_first_layers && has_depth && states > SLOW_TO_NUMBER {
        return packed(Some(states));
    }
    let own_states =
        if site.slab_store.is_some() { 0.0 } else { states / site.team.ranks() as f64 };
    let least = Dense::least_table_bytes(states) + Dense::least_bytes(own_states);
    if states >= MOST_NUMBERED || least > site.memory as f64 {
        let needed = Some(Dense::usual_bytes(own_states) + 2.0 * Dense::least_table_bytes(states));
        return if takes_first_layers { packed(Some(states)) } else { Ok(Err(needed)) };
    }
    let dense = structure.anatomy(quota).and_then(|anatomy| {
        let reach = Reach { anatomy, origin: &start, way: origin.way(), states: states as u64 };
        DenseCount::new(reach, &context.threads, quota)
    });
    match dense {
        Ok(Some(dense)) => Ok(Ok(Box::new(dense))),
        Err(Stop::Halted(Halt::Memory)) if !takes_first_layers => Ok(Err(None)),
        other => unless_too_costly(other).and_then(|_| packed(Some(states))),
    }
}
