//! The examples at the end of each `--help`. A test runs them.

macro_rules! examples {
    ($($name:ident: $($line:literal),+;)*) => {
        $(pub const $name: &str = concat!("Examples:", $("\n  permutant ", $line),+);)*
    };
}

examples! {
    GENERAL: r#"solve slide "4 1 3/0 2 6/7 5 8""#, "explore pancake:9",
        "scramble slide:4x4 --distance 30", "solve --help";
    SOLVE: r#"solve slide "4 1 3/0 2 6/7 5 8""#, r#"solve cube:3 --scramble "R U F2" --json"#,
        "solve magic-square 64281357 --from solved --length",
        "solve slide:3x3 283104765 --to snail --all";
    EXPLORE: "explore pancake:9 --plot pancakes.svg", "explore cube:2 --moves U,R --json",
        "explore lrx:10 --memory 64M --work lrx10";
    SCRAMBLE: "scramble slide:4x4 -n 5", "scramble slide:3x3 --distance 20..25 --seed 7 --rows";
    APPLY: "apply slide:3x3 ULD --steps", r#"apply cube:2 "R U R'""#;
    CHECK: r#"check slide "4 1 3/0 2 6/7 5 8" URDDRLR --optimal"#;
    SHORTEN: r#"shorten cube:3 "moves:F R2" "R L R L' U U' F'""#;
    INFO: "info cube:3 --moves U,R", "info topspin:20,4 --json";
    TABLES: "tables build slide:3x3", "tables list";
    SERVE: "serve --port 8080";
    EXPORT: "export magic-square", "export pancake:6 --format gap";
    COMPLETIONS: "completions bash > ~/.local/share/bash-completion/completions/permutant",
        "completions fish > ~/.config/fish/completions/permutant.fish";
    MAN: "man > ~/.local/share/man/man1/permutant.1";
}
