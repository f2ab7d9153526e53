use std::fs;
use std::time::Duration;

use super::*;
use crate::resources::{Budget, Control, Deadline, Halt, Threads};

struct Bench {
    folder: tempfile::TempDir,
    control: Control,
}

impl Bench {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), control: Control::default() }
    }

    fn cache(&self) -> Cache {
        Cache::Folder(self.folder.path().join("cache"))
    }

    fn save(&self, key: &Key, table: &[u32]) -> crate::Result<()> {
        let store = Store::new(self.cache());
        store.save(&store.claim(key, Deadline::new(&self.control, None)).unwrap(), "a test", table)
    }

    fn load(&self, key: &Key) -> Option<Vec<u32>> {
        let (budget, deadline) =
            (Budget::new(None, &self.control), Deadline::new(&self.control, None));
        let table = Store::new(self.cache()).load(key, &budget, &Threads::new(None), deadline);
        table.unwrap().map(|table| table.to_vec())
    }
}

fn key(content: &str) -> Key {
    Key { kind: "test1", content: content.into() }
}

#[test]
fn a_table_of_several_chunks_comes_back_under_its_own_key_only() {
    let bench = Bench::new();
    let table: Vec<u32> = (0..1_200_001).collect();
    bench.save(&key("a"), &table).unwrap();
    assert_eq!(bench.load(&key("a")), Some(table));
    assert_eq!(bench.load(&key("b")), None);
    assert!(bench.control.take_warnings().is_empty());
    let [entry] = &bench.cache().tables().unwrap()[..] else { panic!("one table was saved") };
    assert_eq!((entry.description.as_deref(), entry.verify()), (Some("a test"), Ok(())));
    entry.remove().unwrap();
    assert_eq!(fs::read_dir(bench.cache().folder().unwrap()).unwrap().count(), 0);
}

#[test]
fn every_flipped_byte_and_every_cut_is_named() {
    let bench = Bench::new();
    bench.save(&key("a"), &[1, 2, 3]).unwrap();
    let entry = bench.cache().tables().unwrap().remove(0);
    let sound = fs::read(&entry.path).unwrap();
    for index in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[index] ^= 0x80;
        for damaged in [&flipped, &sound[..index]] {
            fs::write(&entry.path, damaged).unwrap();
            assert_eq!(bench.load(&key("a")), None);
            assert!(bench.control.take_warnings()[0].contains(entry.path.to_str().unwrap()));
            assert!(entry.verify().is_err());
        }
    }
}

#[test]
fn a_file_under_another_tables_name_is_refused() {
    let bench = Bench::new();
    bench.save(&key("a"), &[1]).unwrap();
    bench.save(&key("b"), &[2]).unwrap();
    let path = |content| Store::new(bench.cache()).entry(&key(content)).unwrap().path;
    fs::copy(path("a"), path("b")).unwrap();
    assert_eq!(bench.load(&key("b")), None);
}

#[test]
fn a_second_builder_waits_for_the_first() {
    let bench = Bench::new();
    let claim = || {
        let deadline = Deadline::new(&bench.control, Some(Duration::from_millis(20)));
        Store::new(bench.cache()).claim(&key("a"), deadline)
    };
    let first = claim().unwrap();
    assert_eq!(claim().unwrap_err(), Halt::Time);
    drop(first);
    assert!(claim().is_ok());
}

#[test]
fn an_unusable_folder_fails_only_the_saving() {
    let bench = Bench::new();
    fs::write(bench.cache().folder().unwrap(), "a file is in the way").unwrap();
    assert!(bench.save(&key("a"), &[1]).is_err());
    assert_eq!(bench.load(&key("a")), None);
}

#[test]
fn other_peoples_files_are_not_tables() {
    let bench = Bench::new();
    fs::write(bench.folder.path().join("times.table"), "1 2 3").unwrap();
    assert_eq!(Cache::Folder(bench.folder.path().into()).tables().unwrap(), []);
}

#[test]
fn a_builder_that_is_suspended_is_not_waited_for_without_end() {
    let bench = Bench::new();
    let (store, moment) = (Store::new(bench.cache()), Duration::from_millis(20));
    let deadline = |time| Deadline::new(&bench.control, time);
    let _suspended = store.claim(&key("a"), deadline(None)).unwrap();
    let hurried = store.claim_within(&key("a"), Duration::MAX, deadline(Some(moment)));
    assert_eq!(hurried.unwrap_err(), Halt::Time);
    let claim = store.claim_within(&key("a"), moment, deadline(None)).unwrap();
    store.save(&claim, "a test", &[7u32]).unwrap();
    drop(claim);
    assert_eq!(bench.load(&key("a")), Some(vec![7]));
}

#[test]
fn what_a_killed_writer_left_is_removed_once_it_is_old() {
    let bench = Bench::new();
    bench.save(&key("a"), &[1]).unwrap();
    let leave = |name: &str, hours: u64| {
        let path = bench.cache().folder().unwrap().join(name);
        let time = std::time::SystemTime::now() - Duration::from_secs(3600 * hours);
        fs::File::create(&path).unwrap().set_modified(time).unwrap();
        path
    };
    let part = |mark| format!("other1-{:032x}{mark}.part", 5);
    let left = [leave(&part("oldOLD"), 2), leave(&part("newNEW"), 0), leave("film.part", 2)];
    bench.save(&key("b"), &[2]).unwrap();
    assert_eq!(left.map(|path| path.exists()), [false, true, true]);
}
