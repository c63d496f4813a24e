fn main() {
    // `include_dir!` notices an edited file, but not a new one.
    println!("cargo::rerun-if-changed=sql");
    println!("cargo::rerun-if-changed=migrations");
}
