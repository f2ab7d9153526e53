//! A puzzle as the text of a definition file. It writes the [`Setup`], not the moves derived from
//! it, so that the file is as short as one written by hand.

use std::collections::HashMap;

use super::reader::label_orientations;
use super::states::solved_word;
use super::value::{CLOSURES, GLIDES, KEYS, LANES, METRICS, NOTATIONS, ONTO};
use crate::format::state::words::{format_want, parse_want, separates_words};
use crate::format::writing::joined;
use crate::perm::{ColdSort, Transform};
use crate::puzzle::setup::{
    Colour, Facet, Generator, NamedPiece, NamedWant, OUTLINE_STEPS, Onto, Setup, SlideSetup,
    StacksSetup,
};
use crate::puzzle::{Closure, Layout, Notation, Puzzle};

/// Longer values are spread over lines, where their meaning allows it.
const LINE: usize = 80;

/// If it `is_bare`, it has no outlines or facets, and no names of goals or cells.
pub(super) fn write(puzzle: &Puzzle, is_bare: bool) -> String {
    let setup = puzzle.setup();
    let turns = label_orientations(setup);
    // Where the rows of a state show the layout, they are written, and it is not.
    let is_shown = |layout: &&Layout| {
        let is_plain = |label: &&str| {
            is_plain(label)
                && (*label != "." || setup.slide.as_ref().is_none_or(|own| own.blank == "."))
        };
        (setup.stacks.is_some()
            || setup.slide.as_ref().is_some_and(|slide| slide.is_by_piece() && layout.width() > 1))
            && **layout == Layout::of_rows(layout.rows.iter().map(Vec::len))
            && layout.rows.iter().all(|row| !row.is_empty())
            && turns.keys().all(is_plain)
    };
    let rows = setup.layout.as_ref().filter(is_shown);
    let mut lines = vec![line("name", quoted(&setup.name)), line("solved", solved(puzzle, rows))];
    if !setup.goals.is_empty() {
        lines.push(line(
            "goals",
            list(
                setup.goals.iter().map(|wants| goal(wants, &turns, (rows, setup.stacks.is_some()))),
            ),
        ));
    }
    if !setup.rotations.is_empty() {
        lines.push(line("rotations", names(&setup.rotations)));
    }
    let drawn = setup.layout.as_ref().filter(|_| rows.is_none() && setup.stacks.is_none());
    lines.extend(drawn.map(|drawn| line("layout", layout(drawn))));
    let of_rows = setup
        .layout
        .iter()
        .flat_map(|layout| &layout.rows)
        .map(|row| Vec::from_iter(row.iter().flatten().copied()));
    let cells = |group: &Vec<usize>| list(group.iter().map(|cell| (cell + 1).to_string()));
    match &setup.alike[..] {
        [] => {}
        groups if of_rows.eq(groups.iter().cloned()) => lines
            .push(line("alike", quoted(if setup.stacks.is_some() { "stacks" } else { "rows" }))),
        groups => lines.push(line("alike", list(groups.iter().map(cells)))),
    }
    if !setup.colours.is_empty() {
        let entries = setup.colours.iter().map(|(label, value)| line(label, colour(*value)));
        lines.push(line("colours", table(entries)));
    }
    lines.extend(setup.layers.map(|count| line("layers", count.to_string())));
    match &setup.orientations[..] {
        [] => {}
        all @ [first, ..] if all.iter().all(|count| count == first) => {
            lines.push(line("orientations", first.to_string()));
        }
        each => lines.push(line("orientations", list(each.iter().map(u8::to_string)))),
    }
    if !setup.piece_orientations.is_empty() {
        // Of two counts for one label, the last holds.
        let counts = setup.piece_orientations.iter().map(|(label, count)| (&**label, count));
        let counts: HashMap<_, _> = counts.collect();
        let mut labels = Vec::from_iter(counts.keys().copied());
        labels.cold_sort();
        let entries = labels.iter().map(|label| line(label, counts[label].to_string()));
        lines.push(line("piece_orientations", table(entries)));
    }
    if !setup.forbidden.is_empty() {
        lines.push(line("forbidden", list(setup.forbidden.iter().filter_map(|r| forbidden(r)))));
    }
    let pairs: Vec<_> =
        setup.forbidden_pairs.iter().map(|(a, b)| vec![a.clone(), b.clone()]).collect();
    for (key, groups) in [
        ("blocks", &setup.blocks),
        ("forbidden_pairs", &pairs),
        ("forbidden_groups", &setup.forbidden_groups),
    ] {
        if !groups.is_empty() {
            lines.push(line(key, list(groups.iter().map(|group| names(group)))));
        }
    }
    if setup.closure != Closure::None {
        lines.push(line("closure", choice(CLOSURES, setup.closure)));
    }
    lines.extend(setup.metric.map(|metric| line("metric", choice(METRICS, metric))));
    lines.extend(setup.selection.as_ref().map(|chosen| line("search_moves", names(chosen))));
    if !(is_bare || setup.outlines.is_empty()) {
        lines.push(line("outlines", list(setup.outlines.iter().map(|own| polygon(own)))));
    }
    if !setup.generators.is_empty() {
        lines.push("\n[moves]".into());
        lines.extend(setup.generators.iter().map(generator));
    }
    lines.extend(setup.slide.iter().flat_map(|board| slide(board, setup)));
    lines.extend(
        setup.stacks.iter().zip(&setup.layout).flat_map(|(own, layout)| stacks(own, layout)),
    );
    lines.join("\n") + "\n" + &if is_bare { String::new() } else { write_extras(puzzle) }
}

fn write_extras(puzzle: &Puzzle) -> String {
    let Setup { named_goals, cell_names, facets, solved, .. } = puzzle.setup();
    // Another closure or other labels may lack what a goal names.
    let is_readable = |own: &&(String, Vec<String>)| {
        own.1.iter().all(|text| super::names::check_goal(text, puzzle).is_ok())
    };
    let goal = |(name, texts): &(String, Vec<String>)| {
        line(name, if let [text] = &texts[..] { quoted(text) } else { names(texts) })
    };
    let cell = |(name, cell): &(String, usize)| line(name, (cell + 1).to_string());
    let facet = |(paint, corners): &Facet| format!("[{}, {}]", colour(*paint), polygon(corners));
    let drawn = facets.iter().filter(|own| solved.iter().any(|piece| piece.label == own.0));
    let section = |heading: &str, lines: Vec<String>| match lines.is_empty() {
        true => String::new(),
        false => format!("\n[{heading}]\n{}\n", lines.join("\n")),
    };
    section("named_goals", named_goals.iter().filter(is_readable).map(goal).collect())
        + &section("cell_names", cell_names.iter().map(cell).collect())
        + &section(
            "facets",
            drawn.map(|(label, own)| line(label, list(own.iter().map(facet)))).collect(),
        )
}

fn polygon(corners: &[[u32; 2]]) -> String {
    let number = |&steps: &u32| (f64::from(steps) / f64::from(OUTLINE_STEPS)).to_string();
    quoted(&joined(corners.iter().map(|corner| joined(corner.iter().map(number), ",")), " "))
}

fn solved(puzzle: &Puzzle, rows: Option<&Layout>) -> String {
    let wants: Vec<_> = puzzle.setup().solved.iter().cloned().map(NamedWant::Piece).collect();
    let orientations = &puzzle.pieces().cell_orientations;
    state(&wants, (rows, puzzle.stacks().is_some()), |cell, want| {
        let word = format_want(want, &|_| false, &|_| orientations[cell] == 2);
        (solved_word(&word, orientations[cell]) == *want).then_some(word)
    })
}

fn goal(wants: &[NamedWant], turns: &HashMap<&str, u8>, form: (Option<&Layout>, bool)) -> String {
    let (is_label, turns_over) =
        (|w: &str| turns.contains_key(w), |w: &str| turns.get(w) == Some(&2));
    state(wants, form, |_, want| {
        let word = format_want(want, &is_label, &turns_over);
        (parse_want(&word, &is_label, &turns_over) == *want).then_some(word)
    })
}

/// One string if every cell has a plain word, and else a list. `word` gives the word that reads
/// back as a want, if there is one. Stacks are always in `rows`, or a list.
fn state(
    wants: &[NamedWant],
    (rows, is_stacked): (Option<&Layout>, bool),
    word: impl Fn(usize, &NamedWant) -> Option<String>,
) -> String {
    let words: Vec<_> = wants.iter().enumerate().map(|(cell, want)| word(cell, want)).collect();
    let plain: Option<Vec<_>> =
        words.iter().map(|word| word.as_deref().filter(|word| is_plain(word))).collect();
    let item = |(word, want): (&Option<String>, _)| {
        word.as_deref().map_or_else(|| spelt_out(want), quoted)
    };
    match (plain, rows) {
        (Some(words), Some(layout)) => {
            let row = |row: &Vec<Option<usize>>| {
                joined(row.iter().flatten().map(|&cell| words[cell]), " ")
            };
            quoted(&joined(layout.rows.iter().map(row), " / "))
        }
        (Some(words), None) if !is_stacked => quoted(&words.join(" ")),
        _ => list(words.iter().zip(wants).map(item)),
    }
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && !word.contains(|c| separates_words(c) || c == '/')
}

fn spelt_out(want: &NamedWant) -> String {
    let (label, orientation) = match want {
        NamedWant::Any => return "{}".into(),
        NamedWant::Label(label) => (label, quoted("?")),
        NamedWant::Piece(NamedPiece { label, orientation }) => (label, orientation.to_string()),
    };
    table([line("label", quoted(label)), line("orientation", orientation)])
}

fn layout(layout: &Layout) -> String {
    let rows = |width: usize| -> Vec<String> {
        let place = |cell: &Option<usize>| {
            format!("{:>width$}", cell.map_or(".".into(), |cell| (cell + 1).to_string()))
        };
        let row = |row: &Vec<_>| match row.is_empty() {
            true => place(&None),
            false => joined(row.iter().map(place), " "),
        };
        layout.rows.iter().map(row).collect()
    };
    let short = rows(0).join(" / ");
    if short.len() <= LINE {
        return quoted(&short);
    }
    format!("\"\"\"\n{}\n\"\"\"", rows(layout.places().count().to_string().len()).join("\n"))
}

/// `None` for a rule that asks for two labels in one cell, and so forbids nothing.
fn forbidden(pairs: &[(usize, String)]) -> Option<String> {
    let mut pairs = pairs.to_vec();
    pairs.cold_sort();
    pairs.dedup();
    let entries = pairs.iter().map(|(cell, label)| line(&(cell + 1).to_string(), quoted(label)));
    pairs.windows(2).all(|two| two[0].0 != two[1].0).then(|| table(entries))
}

fn generator(Generator { name, transform, cost, searched, when }: &Generator) -> String {
    let mut details = vec![line("perm", cycles(transform))];
    let test = |(cell, labels): &(usize, Vec<String>)| line(&(cell + 1).to_string(), names(labels));
    details.extend((!when.is_empty()).then(|| line("when", table(when.iter().map(test)))));
    details.extend((*cost != 1).then(|| line("cost", cost.to_string())));
    details.extend((!searched).then(|| line("searched", "false".into())));
    // In the short form, a move named like a key would be taken for that key out of place.
    let is_short = details.len() == 1 && !KEYS.contains(&name.as_str());
    line(name, if is_short { cycles(transform) } else { table(details) })
}

fn cycles(transform: &Transform) -> String {
    let mut text = String::new();
    for mut cycle in transform.cycles() {
        // The change into the lowest cell comes last.
        cycle.rotate_right(1);
        let cells = cycle.iter().map(|change| match change.twist {
            0 => (change.to + 1).to_string(),
            twist => format!("{}^{twist}", change.to + 1),
        });
        text += &format!("({})", joined(cells, " "));
    }
    quoted(if text.is_empty() { "()" } else { &text })
}

fn slide(slide: &SlideSetup, setup: &Setup) -> Vec<String> {
    let SlideSetup { blank, edges, barriers, walls, shapes, lanes, glide, holes, costs } = slide;
    let mut lines = vec!["\n[slide]".into(), line("blank", quoted(blank))];
    let edge = |(a, b): &(usize, usize)| format!("[{}, {}]", a + 1, b + 1);
    lines.extend(edges.as_ref().map(|edges| line("edges", list(edges.iter().map(edge)))));
    if setup.notation != Notation::Blank {
        lines.push(line("notation", choice(NOTATIONS, setup.notation)));
    }
    lines.extend(shapes.then(|| line("shapes", "true".into())));
    if !(walls.is_empty() && barriers.is_empty()) {
        lines.push(line(
            "walls",
            list(walls.iter().map(|label| quoted(label)).chain(barriers.iter().map(edge))),
        ));
    }
    lines.extend(by_label("lanes", lanes, |&lane| choice(LANES, lane)));
    lines.extend(glide.map(|glide| line("glide", choice(GLIDES, glide))));
    lines.extend(by_label("holes", holes, |taken| names(taken)));
    lines.extend(by_label("costs", costs, u32::to_string));
    lines
}

fn stacks(StacksSetup { onto, pour, costs, homes }: &StacksSetup, layout: &Layout) -> Vec<String> {
    let heights = || list(layout.rows.iter().map(|row| row.len().to_string()));
    let mut lines = vec![
        "\n[stacks]".into(),
        line("height", layout.rectangle().map_or_else(heights, |(_, height)| height.to_string())),
    ];
    lines.push(match onto {
        Onto::Listed(lists) => {
            line("onto", table(lists.iter().map(|(top, below)| line(top, names(below)))))
        }
        rule => line("onto", choice(ONTO, rule.clone())),
    });
    lines.extend(pour.then(|| line("pour", "true".into())));
    lines.extend(by_label("costs", costs, u32::to_string));
    lines.extend((!homes.is_empty()).then(|| line("homes", names(homes))));
    lines
}

/// `None` if there are no entries.
fn by_label<T>(key: &str, entries: &[(String, T)], write: impl Fn(&T) -> String) -> Option<String> {
    (!entries.is_empty())
        .then(|| line(key, table(entries.iter().map(|(label, value)| line(label, write(value))))))
}

fn colour(colour @ Colour([red, green, blue]): Colour) -> String {
    let name =
        Colour::NAMED.iter().find(|(_, named)| *named == colour).map(|(name, _)| quoted(name));
    name.unwrap_or_else(|| format!("\"#{red:02x}{green:02x}{blue:02x}\""))
}

fn names(names: &[String]) -> String {
    list(names.iter().map(|name| quoted(name)))
}

fn choice<T: PartialEq>(choices: &[(&str, T)], chosen: T) -> String {
    quoted(choices.iter().find(|(_, value)| *value == chosen).map_or("", |(name, _)| name))
}

fn line(key: &str, value: String) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    match !key.is_empty() && key.chars().all(is_bare) {
        true => format!("{key} = {value}"),
        false => format!("{} = {value}", quoted(key)),
    }
}

fn table(entries: impl IntoIterator<Item = String>) -> String {
    format!("{{ {} }}", joined(entries.into_iter(), ", "))
}

fn list(items: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(last) if last.len() + item.len() < LINE => *last += &format!(", {item}"),
            _ => lines.push(item),
        }
    }
    match &lines[..] {
        [] | [_] => format!("[{}]", lines.concat()),
        _ => format!("[\n    {},\n]", lines.join(",\n    ")),
    }
}

/// A TOML string. It escapes more than TOML asks for: whatever a terminal would act on, and the
/// odd spaces that the reader would tidy away.
fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            _ if c.is_control() || (c.is_whitespace() && c != ' ') => {
                out += &format!("\\u{:04X}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out + "\""
}
