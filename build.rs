fn main() {
    // `include_dir!` notices an edited file, but not a new one.
    for folder in ["sql", "migrations", "src/cli/web/assets"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
