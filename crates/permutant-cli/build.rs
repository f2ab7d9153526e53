//! The page is inside the binary, so a file that is added to it needs a new build.

fn main() {
    println!("cargo::rerun-if-changed=page");
}
