//! What the help and the recipes tell users to type is typed.

use crate::support::{Sandbox, run};

/// The commands that `--help` lists.
fn commands() -> Vec<String> {
    let help = run("--help").text();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names =
        listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    names.map(String::from).collect()
}

#[test]
fn every_example_in_the_help_works() {
    let sandbox = Sandbox::new();
    for command in commands().iter().filter(|name| !["list", "serve"].contains(&name.as_str())) {
        let help = sandbox.run(&format!("{command} --help")).text();
        let examples = help.split_once("Examples:\n").expect(command).1;
        for line in examples.lines() {
            let line = line.trim().strip_prefix("permutant ").expect(line);
            assert!(line.starts_with(command), "{line}");
            assert_ne!(sandbox.run(line.split(" > ").next().unwrap()).text(), "", "{line}");
        }
    }
}

#[test]
fn completions_and_the_manual_page_know_every_command() {
    let (page, commands) = (run("man").text(), commands());
    assert!(page.contains(".TH permutant 1") && page.contains(r"\-\-work"), "{page}");
    for command in &commands {
        assert!(page.contains(&format!("PERMUTANT {}", command.to_uppercase())), "{command}");
    }
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = run(&format!("completions {shell}")).text();
        assert!(commands.iter().all(|command| script.contains(command)), "{shell}");
        assert!(script.contains("max-depth"), "{shell}");
    }
    run("completions ksh").exits(2).complains("bash");
}

/// A block that is marked with a file's name is saved as that. In a `console` block, each line after a
/// `$` is run by the shell, and must print the lines below it.
#[cfg(unix)]
#[test]
fn the_recipes_print_what_they_show() {
    use crate::support::{Run, project_file};
    let (sandbox, page) =
        (Sandbox::new(), std::fs::read_to_string(project_file("docs/recipes.md")));
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_permutant")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut commands = 0;
    for block in page.unwrap().split("```").skip(1).step_by(2) {
        let (marks, text) = block.split_once('\n').unwrap();
        if let Some((_, name)) = marks.split_once(' ') {
            sandbox.write(name, text);
        }
        for step in format!("\n{text}").split("\n$ ").skip(1).filter(|_| marks == "console") {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let mut command = sandbox.launched(&["sh", "-c", line], "");
            command.env("PATH", &path);
            assert_eq!(Run::of(command, b"").text(), shown.trim_end(), "{line}");
            commands += 1;
        }
    }
    assert!(commands >= 8);
}
