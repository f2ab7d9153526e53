//! The KPuzzle JSON of cubing.js and twips: definitions, and the patterns that are their states.

pub(super) mod writer;

use super::draft::DraftSetup;
use super::json::{Json, Object};
use super::sets::derived::{DerivedMove, add_derived};
use super::sets::position::{SetPosition, WrittenPiece};
use super::sets::rotations::{is_rotation_name, leave_out_rotations};
use super::sets::{MoveParts, Twists, check_orientation};
use crate::error::Result;
use crate::perm::{ColdSort, Transform};
use crate::puzzle::dialect::{Dialect, Set, Sets};
use crate::puzzle::setup::{Generator, NamedPiece, Part};
use crate::puzzle::{Closure, Puzzle};

pub(super) fn read(root: &Object, name: &str) -> Result<Puzzle> {
    let name = root.get("name").map_or(Ok(name.into()), Json::string)?;
    let mut draft = DraftSetup::new(root.whole.text, &name, Closure::Powers);
    let sets = orbits(root.need("orbits")?)?;
    let solved = root.need("defaultPattern")?;
    draft.setup.orientations = sets.orientations();
    draft.places.push((Part::Solved, solved.raw));
    pattern(solved, &sets)?.define(&mut draft.setup)?;
    for (name, value) in root.need("moves")?.object()?.entries {
        let generator = Generator::new(&name, transformation(&name, value, &sets)?);
        draft.add_move(generator, value.raw)?;
    }
    let entries = root.get("derivedMoves").map(Json::object).transpose()?;
    let derived = entries.into_iter().flat_map(|object| object.entries).map(|(name, value)| {
        Ok(DerivedMove { name, sequence: value.string()?, searched: true, at: value.raw })
    });
    let derived = derived.collect::<Result<Vec<_>>>()?;
    add_derived(&mut draft, &derived)?;
    // cubing.js calls the rotations of its pyraminx `rv` and so on.
    let is_named = |name: &str| is_rotation_name(name) || name.ends_with('v');
    let rotations = leave_out_rotations(&mut draft.setup, &derived, is_named);
    // A competition scramble of the Clock turns it over, and it is solved either way up.
    if draft.setup.generators.iter().any(|generator| generator.name.ends_with("_PLUS_")) {
        draft.setup.rotations = rotations;
    }
    draft.setup.dialect = Dialect::Sets(sets);
    draft.finish()
}

fn orbits(list: Json) -> Result<Sets> {
    let mut sets = Sets::default();
    for item in list.list()? {
        let orbit = item.object()?;
        let size = orbit.need("numPieces")?.number()?;
        let orientations = orbit.need("numOrientations")?.number()?;
        sets.add(&orbit.need("orbitName")?.string()?, size, orientations, item.text, item.raw)?;
    }
    if sets.list.is_empty() {
        return Err(list.fault("the puzzle has no orbits", "list at least one"));
    }
    Ok(sets)
}

/// The object of each orbit that `value` names. Its keys must be among `keys`, because one that
/// is misspelt would be taken for zeros.
fn parts<'a, 's>(
    value: Json<'a>,
    sets: &'s Sets,
    keys: &[&str],
) -> Result<Vec<(&'s Set, Object<'a>)>> {
    let entries = value.object()?.entries.into_iter().filter(|(key, _)| !key.starts_with('$'));
    let part = |(name, value): (String, Json<'a>)| {
        let (set, object) = (sets.named(&name, value.text, value.raw)?, value.object()?);
        let stray = object.entries.iter().find(|(key, _)| !keys.contains(&key.as_str()));
        match stray.filter(|_| keys[..2].iter().any(|key| object.get(key).is_none())) {
            Some((_, stray)) => Err(stray
                .fault("this key is unknown", format!("the keys here are {}", keys.join(", ")))),
            None => Ok((set, object)),
        }
    };
    entries.map(part).collect()
}

/// Zeros if the list is left out. A negative number counts the other way round.
fn orientations(list: Option<Json>, set: &Set) -> Result<Vec<u8>> {
    let Some(list) = list else { return Ok(vec![0; set.cells.len()]) };
    let orientation = |item: Json| {
        let size = item.raw.strip_prefix('-').map(|raw| Json { raw, ..item });
        let turn = check_orientation(set, size.unwrap_or(item).number()?, list.text, list.raw)?;
        Ok(if size.is_some() { (set.orientations - turn) % set.orientations } else { turn })
    };
    list.for_cells(set.cells.len(), &set.name)?.into_iter().map(orientation).collect()
}

fn transformation(name: &str, value: Json, sets: &Sets) -> Result<Transform> {
    let mut all = MoveParts { name, base: 0, twists: Twists::ByDestination, changes: Vec::new() };
    for (set, part) in parts(value, sets, &["permutation", "orientationDelta"])? {
        let list = part.need("permutation")?;
        let sources = list.numbers(set.cells.len(), &set.name)?;
        let twists = orientations(part.get("orientationDelta"), set)?;
        all.add(set, &sources, &twists, |cause, help| list.fault(cause, help))?;
    }
    Ok(all.finish())
}

pub(super) fn pattern<'a>(value: Json<'a>, sets: &Sets) -> Result<SetPosition<'a>> {
    let mut parts = parts(value, sets, &["pieces", "orientation", "orientationMod"])?;
    parts.cold_sort_by_key(|(set, _)| set.cells.start);
    let mut slots = Vec::new();
    for (index, set) in sets.list.iter().enumerate() {
        let Some((_, part)) = parts.get(index).filter(|(given, _)| given.cells == set.cells) else {
            return Err(
                value.fault(format!("this pattern has no {}", set.name), "give every orbit")
            );
        };
        let list = part.need("pieces")?;
        let numbers = list.numbers(set.cells.len(), &set.name)?;
        let turns = orientations(part.get("orientation"), set)?;
        let shown = moduli(part.get("orientationMod"), set)?;
        for ((number, turn), shown) in numbers.into_iter().zip(turns).zip(shown) {
            let piece =
                NamedPiece { label: sets.label(set, number + 1), orientation: turn % shown };
            slots.push(WrittenPiece { piece, shown, at: list.raw });
        }
    }
    Ok(SetPosition { text: value.text, slots })
}

fn moduli(list: Option<Json>, set: &Set) -> Result<Vec<u8>> {
    let all = set.orientations;
    let Some(list) = list else { return Ok(vec![all; set.cells.len()]) };
    let modulus = |number: u32| match number {
        0 => Ok(all),
        _ if u32::from(all).is_multiple_of(number) => Ok(number as u8),
        _ => Err(list.fault(
            format!("{number} does not divide the {all} orientations of {}", set.name),
            "write 0 where all of them count, and 1 where none does",
        )),
    };
    list.numbers(set.cells.len(), &set.name)?.into_iter().map(modulus).collect()
}
