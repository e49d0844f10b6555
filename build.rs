//! Writes `include/ndops.h` from the exports in `src/ffi`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    // The test that compiles C against the header needs to know the target.
    println!("cargo::rustc-env=NDOPS_TARGET={}", std::env::var("TARGET")?);

    let config = cbindgen::Config::from_file("cbindgen.toml")?;
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/ffi/mod.rs")
        .generate()?
        .write_to_file("include/ndops.h");
    Ok(())
}
