//! Cuts a twsearch definition down to some of its moves, and the pieces and orientations that
//! those change.

use anyhow::{Context, Result, ensure};

/// What a move does to one set: where each piece comes from, counted from 1, and its twist.
struct Effect<'a> {
    sources: Vec<usize>,
    twists: Vec<&'a str>,
}

/// The file must have distinct pieces, and give both lines for each set in each of `moves`.
pub fn reduced(definition: &str, moves: &[&str]) -> Result<String> {
    let lines: Vec<Vec<&str>> =
        definition.lines().map(|line| line.split_whitespace().collect()).collect();
    let (mut sets, mut solved) = (String::new(), String::new());
    let mut blocks: Vec<String> = moves.iter().map(|name| format!("Move {name}\n")).collect();
    for line in &lines {
        let ["Set", set, _, orientations] = line[..] else { continue };
        let effects: Vec<_> =
            moves.iter().map(|name| effect(&lines, name, set)).collect::<Result<_>>()?;
        let cells = effects.iter().map(|effect| effect.sources.len()).min().unwrap_or(0);
        let changes =
            |e: &Effect, cell: usize| e.sources[cell] != cell + 1 || e.twists[cell] != "0";
        let kept: Vec<usize> =
            (0..cells).filter(|&cell| effects.iter().any(|e| changes(e, cell))).collect();
        let row = |entry: &dyn Fn(usize) -> String| {
            kept.iter().map(|&cell| entry(cell)).collect::<Vec<_>>().join(" ")
        };
        let number = |cell: usize| kept.partition_point(|&other| other < cell).to_string();
        let twists = effects.iter().flat_map(|effect| &effect.twists).any(|&twist| twist != "0");
        let orientations = if twists { orientations } else { "1" };
        sets += &format!("Set {set} {} {orientations}\n", kept.len());
        solved += &format!("{set}\n{}\n", row(&|cell| number(cell + 1)));
        for (block, Effect { sources, twists }) in blocks.iter_mut().zip(&effects) {
            let (sources, twists) = (row(&|c| number(sources[c])), row(&|c| twists[c].into()));
            *block += &format!("{set}\n{sources}\n{twists}\n");
        }
    }
    Ok(format!("Name reduced\n{sets}Solved\n{solved}End\n{}End\n", blocks.join("End\n")))
}

fn effect<'a>(lines: &[Vec<&'a str>], name: &str, set: &str) -> Result<Effect<'a>> {
    let block = lines.iter().skip_while(|line| **line != ["Move", name]);
    let mut rows = block.take_while(|line| **line != ["End"]).skip_while(|line| **line != [set]);
    let missing = || format!("move {name} does not give the pieces and twists of {set}");
    let (sources, twists) = rows.nth(1).zip(rows.next()).with_context(missing)?;
    ensure!(sources.len() == twists.len(), missing());
    let sources = sources.iter().map(|source| source.parse()).collect::<Result<_, _>>()?;
    Ok(Effect { sources, twists: twists.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_pieces_that_move_are_kept() {
        let whole = "Set A 3 2\nMove U\nA\n3 2 1\n1 0 0\nEnd\nMove F\nA\n2 1 3\n0 0 0\nEnd\n";
        let part = "Name reduced\nSet A 2 2\nSolved\nA\n1 2\nEnd\nMove U\nA\n2 1\n1 0\nEnd\n";
        assert_eq!(reduced(whole, &["U"]).unwrap(), part);
        assert!(reduced(whole, &["F"]).unwrap().contains("Set A 2 1\n"));
        assert!(reduced(whole, &["R"]).is_err());
    }
}
