//! Runs the benchmark on shell scripts that stand in for permutant and its peers. The peers claim
//! their own times, so no verdict here depends on the machine.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

/// Gives every board the length in its own name.
const SOLVER: &str = r#"
[ "$1" = tables ] && exec touch "$PERMUTANT_CACHE/table"
[ -e "$PERMUTANT_CACHE/table" ] || { echo "no tables" >&2; exit 4; }
while read -r board; do echo "${0##*-}"; done"#;

/// Expects every board to have length 50, and claims the search time that it is told to.
const REFERENCE: &str = r#"
echo "tables total 9999s"
echo "$2 n=$(grep -c . "$2") wrong=$(grep -vc ' 50$' "$2") total=${1}s""#;

#[test]
fn verdicts_and_failures_reach_the_report_and_the_status() {
    let folder = tempfile::tempdir().unwrap();
    let scripts = [
        ("says-50", SOLVER),
        ("says-52", SOLVER),
        ("reference", REFERENCE),
        ("slidy", "sed 's/.*/U49D/'"),
    ];
    for (name, script) in scripts {
        let path = folder.path().join(name);
        fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let check = |args: &[&str], status, expected: &str| {
        let output = Command::new(env!("CARGO_BIN_EXE_permutant-bench"))
            .args(["--permutant", "says-50", "--count", "3"])
            .args(args)
            .env_remove("PERMUTANT_TEST_DATA")
            .current_dir(&folder)
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains(expected), "{text}");
        assert_eq!(output.status.code(), Some(status), "{text}");
    };
    let (slow, fast) =
        ("--peer=fifteen-large=./reference 9999", "--peer=fifteen-large=./reference 0");
    let solving = ["fifteen-k", "fifteen-t", "fifteen-r", "fifteen-f", slow];
    check(&solving, 0, "targets met: 3, missed: 0; failures: 0; skipped: 3");
    check(&["fifteen-random", fast], 1, "target at most 0.75: NOT MET");
    check(&["fifteen-random", "--peer=slidy=./slidy"], 0, "3 of 3 agree with slidy's");
    check(&["fifteen-random", "--baseline=says-52"], 2, "input 1 got 50, not 52");
    check(&["judge-1525"], 2, "no tables");
    check(&["algs4"], 0, "skipped: give a folder");
    check(&["sixteen"], 2, "the rows are judge-1682");
    fs::write(folder.path().join("says-50"), "#!/bin/sh\nsed 's/.*/52/'\n").unwrap();
    check(&["fifteen-random", slow], 2, "3 of 3 answers differ from fifteen-large's");
}
