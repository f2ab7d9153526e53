use crate::testing::Case;
use crate::{Format, Puzzle};

#[test]
fn states_and_definitions_read_back() {
    for seed in 0..1500 {
        let Case { puzzle, start, .. } = Case::pictured(seed);
        for text in [puzzle.format_state(&start), puzzle.draw_state(&start)] {
            assert_eq!(puzzle.parse_state(&text).as_ref(), Ok(&start), "seed {seed}: {text}");
        }
        let text = puzzle.export(Format::Toml).unwrap();
        let copy = Puzzle::from_definition(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!((copy.solved(), copy.goal()), (puzzle.solved(), puzzle.goal()), "{text}");
        let moves = puzzle.search_moves();
        assert_eq!(copy.search_moves(), moves, "{text}");
        let names = puzzle.format_moves(&moves);
        assert_eq!(copy.format_moves(&copy.parse_moves(&names).unwrap()), names, "{text}");
        for step in moves {
            assert_eq!(copy.apply(&start, &[step]), puzzle.apply(&start, &[step]), "{text}");
        }
    }
}

#[test]
fn spellings_of_one_picture_give_one_puzzle() {
    for (name, spellings) in [
        (
            "klotski",
            &[
                "BAAC/BAAC/DFFE/DGHE/I..J",
                "BAACBAACDFFEDGHEI00J",
                "B A A C\r\nB A A C\r\nD F F E\r\nD G H E\r\nI _ _ J\r\n",
                "5 4\nBAAC\nBAAC\nDFFE\nDGHE\nI..J",
                "7\t-1\tBAAC/BAAC/DFFE/DGHE/I..J",
                "[\"BAAC\", \"BAAC\", \"DFFE\", \"DGHE\", \"I..J\"]",
            ][..],
        ),
        (
            "rush-hour",
            &[
                "AA.B/...B/x.../....",
                "AAoBoooBxooooooo",
                "02 AAoBoooBxooooooo 7",
                "AA.B ...B #... ....",
            ],
        ),
        (
            "water-sort",
            &[
                "abab/baba/-",
                "abab/baba/",
                "abab baba -",
                "a b a b\nb a b a\n- - - -",
                "[['a','b','a','b'],['b','a','b','a'],[]]",
            ],
        ),
    ] {
        let family = Puzzle::builtin(name).unwrap();
        let read = |text: &str| {
            let puzzle =
                family.with_labels_for::<&str>(None, &[], Some(text)).unwrap().expect(text);
            puzzle.format_state(&puzzle.parse_state(text).unwrap())
        };
        spellings.iter().for_each(|text| assert_eq!(read(text), spellings[0], "{text}"));
    }
}
