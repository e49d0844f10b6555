//! Writes `include/ndops.h` from the exports in `src/ffi`, and gives the library its soname.

use std::error::Error;
use std::path::PathBuf;
use std::{env, os::unix};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    // The test that compiles C against the header needs to know the target.
    println!("cargo::rustc-env=NDOPS_TARGET={}", env::var("TARGET")?);

    let config = cbindgen::Config::from_file("cbindgen.toml")?;
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/ffi/mod.rs")
        .generate()?
        .write_to_file("include/ndops.h");

    if env::var("CARGO_CFG_TARGET_OS")? == "linux" { set_soname() } else { Ok(()) }
}

fn set_soname() -> Result<(), Box<dyn Error>> {
    let soname = format!("libndops.so.{}", env::var("CARGO_PKG_VERSION_MAJOR")?);
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{soname}");

    // A program linked against the build tree asks the loader for the soname, and Cargo makes no such file.
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let scripts = out_dir.ancestors().find(|folder| folder.ends_with("build")).ok_or("OUT_DIR is not under build/")?;
    let link = scripts.with_file_name(soname);
    if !link.is_symlink() {
        unix::fs::symlink("libndops.so", link)?;
    }
    Ok(())
}
