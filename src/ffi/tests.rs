//! The header, as a C or C++ compiler sees it.

use std::path::Path;

#[test]
fn the_header_compiles_cleanly_as_c99_and_cpp11() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (cpp, language, standard) in [(false, "c", "c99"), (true, "c++", "c++11")] {
        let mut build = cc::Build::new();
        build.target(env!("NDOPS_TARGET")).host(env!("NDOPS_TARGET")).opt_level(0).cargo_metadata(false);
        build.cpp(cpp).std(standard).warnings(true).extra_warnings(true).warnings_into_errors(true).flag("-pedantic");

        let mut command = build.get_compiler().to_command();
        let output =
            command.args(["-fsyntax-only", "-x", language]).arg(root.join("include/ndops.h")).output().unwrap();
        assert!(output.status.success(), "{standard}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
