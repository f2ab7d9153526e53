//! All that a count knows between two layers, and its file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::bfs::slabs::{
    Cut, FileId, GREW, IndexEntry, LEAST_QUARTERS, LayerGrowth, SLABS, SPILL, SlabContext,
    SlabStore, Stepper,
};
use crate::error::Result;
use crate::runtime::files;
use crate::scale::{Folder, Names, RecordReader, Setback, damaged, is_absent, wire};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    pub fingerprint: Vec<u8>,
    pub cut: Cut,
    /// For each finished layer.
    pub counts: Vec<u64>,
    /// Of the last layer that has a state, if that was thought to be the last of all.
    pub sample: Vec<u64>,
    /// Empty once the count is complete.
    pub index: Vec<IndexEntry>,
    /// Those that the index refers to, with their lengths.
    files: BTreeMap<FileId, u64>,
}

/// What a rank tells the others after a layer.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct LayerReport {
    pub growth: LayerGrowth,
    file: Option<(FileId, u64)>,
}

pub(super) fn path(names: &Names) -> PathBuf {
    names.path(&[], "checkpoint")
}

impl Checkpoint {
    pub fn new(fingerprint: Vec<u8>, stepper: &dyn Stepper) -> Self {
        let blank = |parts| IndexEntry { marks: vec![0; parts], record: None };
        let (index, cut) = (stepper.parts().into_iter().map(blank).collect(), stepper.cut());
        let (counts, sample, files) = Default::default();
        Self { fingerprint, cut, counts, sample, index, files }
    }

    /// `None` if no layer has been finished in the folder.
    pub fn load(names: &Names) -> Result<Option<Self>> {
        let path = path(names);
        if is_absent(&path)? {
            // A checkpoint is saved before any slab is.
            return if names.has_any(SLABS) {
                Err(damaged(&path, "it is missing"))
            } else {
                Ok(None)
            };
        }
        let checkpoint = wire::decode(&RecordReader::open(&path)?.only()?).filter(Self::is_sound);
        let checkpoint = checkpoint.ok_or_else(|| damaged(&path, "it makes no sense"))?;
        Ok(Some(checkpoint).filter(|checkpoint| !checkpoint.counts.is_empty()))
    }

    fn is_sound(&self) -> bool {
        let mut records = self.index.iter().filter_map(|entry| entry.record);
        self.counts.iter().try_fold(0u64, |sum, &count| sum.checked_add(count)).is_some()
            && records.all(|extent| {
                self.files.get(&extent.file).is_some_and(|&length| length > extent.length as u64)
            })
    }

    pub fn is_complete(&self) -> bool {
        self.index.is_empty()
    }

    pub fn fits(&self, stepper: &dyn Stepper) -> bool {
        self.index.iter().map(|entry| entry.marks.len()).eq(stepper.parts())
    }

    pub fn states(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub fn disk(&self) -> u64 {
        self.files.values().fold(0, |sum, &length| sum.saturating_add(length))
    }

    /// Checks every byte of this rank's share of the files.
    pub fn verify(&self, names: &Names, site: &SlabContext<'_>) -> Result<(), Setback> {
        let own = self.files.iter().skip(site.team.rank()).step_by(site.team.ranks());
        own.into_iter().try_for_each(|(file, &length)| {
            let reader = RecordReader::open(&file.path(names))?;
            let ending = reader.scan(|_, _| site.deadline.check().map_err(Setback::from))?;
            match ending.sound == length && !ending.is_torn {
                true => Ok(()),
                false => Err(damaged(reader.path(), "it has the wrong length").into()),
            }
        })
    }

    /// Finishes this rank's file for the layer.
    pub fn report(
        &self,
        mut growth: LayerGrowth,
        stepper: &dyn Stepper,
        site: &SlabContext,
    ) -> Result<LayerReport> {
        let Some(slab_store) = &site.slab_store else {
            return Ok(LayerReport { growth, file: None });
        };
        self.copy_stragglers(&mut growth, stepper, slab_store)?;
        Ok(LayerReport { growth, file: slab_store.seal()? })
    }

    fn copy_stragglers(
        &self,
        growth: &mut LayerGrowth,
        by: &dyn Stepper,
        slab_store: &SlabStore,
    ) -> Result<()> {
        let mut stays: Vec<bool> = (0..self.index.len()).map(|slab| by.owns(slab)).collect();
        growth.changes.iter().for_each(|(slab, _)| stays[*slab] = false);
        let staying = self.index.iter().enumerate().filter(|(slab, _)| stays[*slab]);
        let staying = staying.filter_map(|(slab, entry)| Some((slab, entry, entry.record?)));
        let (mut used, mut buffer) = (HashMap::<_, u64>::new(), Vec::new());
        for (_, _, extent) in staying.clone() {
            *used.entry(extent.file).or_default() += extent.length as u64;
        }
        for (slab, entry, extent) in staying {
            if used[&extent.file] < self.files[&extent.file] / 4 * LEAST_QUARTERS {
                let record = Some(slab_store.write(slab_store.read(extent, &mut buffer)?)?);
                let marks = entry.marks.iter().map(|mark| mark & !GREW).collect();
                growth.changes.push((slab, IndexEntry { marks, record }));
            }
        }
        Ok(())
    }

    /// Takes in the changes of a layer. Gives the files that are no longer needed.
    pub fn update(&mut self, reports: Vec<LayerReport>) -> Result<Vec<FileId>> {
        let marks = self.index.iter_mut().flat_map(|entry| &mut entry.marks);
        marks.for_each(|mark| *mark &= !GREW);
        for LayerReport { growth, file } in reports {
            self.files.extend(file);
            for (slab, entry) in growth.changes {
                *self.index.get_mut(slab).ok_or_else(wire::garbled)? = entry;
            }
        }
        if !self.index.iter().any(IndexEntry::has_grown) {
            self.index.clear();
        }
        let used: HashSet<FileId> =
            self.index.iter().filter_map(|e| Some(e.record?.file)).collect();
        let unused = self.files.keys().copied().filter(|file| !used.contains(file)).collect();
        self.files.retain(|file, _| used.contains(file));
        Ok(unused)
    }

    /// Makes this the checkpoint of the folder, and only then removes what the last one needed.
    pub fn save(&self, folder: &Folder, unused: &[FileId]) -> Result<()> {
        // Where locks do not reach every machine, another run may have tidied one away.
        for path in self.files.keys().map(|file| file.path(&folder.names)) {
            if is_absent(&path)? {
                return Err(damaged(&path, "it is missing"));
            }
        }
        folder.replace(&path(&folder.names), &[&wire::encode(self)])?;
        unused.iter().for_each(|file| drop(files::remove(file.path(&folder.names))));
        Ok(())
    }

    /// Removes what unfinished layers have left. This must be the checkpoint that the folder has.
    pub fn tidy(&self, folder: &Folder) {
        let kept: Vec<_> = self.files.keys().map(|file| file.path(&folder.names)).collect();
        folder.tidy(&[SLABS, SPILL], &kept);
    }
}
