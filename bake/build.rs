//! Embeds the Python that runs inside Blender, and fingerprints all the source of a bake, so that
//! neither a stamp nor a cache entry outlives the code that made it.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn files(folder: &Path, extension: &str, found: &mut Vec<PathBuf>) {
    println!("cargo::rerun-if-changed={}", folder.display());
    let entries = fs::read_dir(folder).expect("the workspace is whole");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("it can be listed").path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            files(&path, extension, found);
        } else if path.extension().is_some_and(|found| found == extension) {
            found.push(path);
        }
    }
}

fn main() {
    let mut python = Vec::new();
    let mut rust = Vec::new();
    files(Path::new("../blender_addon/bridge"), "py", &mut python);
    files(Path::new("src"), "rs", &mut rust);
    files(Path::new("../schemas/src"), "rs", &mut rust);
    let read = |path: &Path| fs::read_to_string(path).expect("source is UTF-8");

    // intel_tex_2 holds C++, and does not ask for its library.
    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-link-lib=stdc++"),
        Ok("macos") => {
            println!("cargo::rustc-link-lib=c++");
            // Python's symbols are found when Blender loads the module.
            if env::var_os("CARGO_FEATURE_PYTHON").is_some() {
                println!("cargo::rustc-link-arg=-Wl,-undefined,dynamic_lookup");
            }
        }
        _ => {}
    }

    let mut hasher = blake3::Hasher::new();
    for path in python.iter().chain(&rust) {
        hasher.update(read(path).as_bytes());
    }
    // Another version of a decoder or an encoder gives other archives.
    for path in ["Cargo.toml", "../schemas/Cargo.toml", "../Cargo.toml", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={path}");
        hasher.update(read(Path::new(path)).as_bytes());
    }
    println!("cargo::rustc-env=BAKE_FINGERPRINT={}", hasher.finalize());

    let mut table = String::from("&[");
    for path in &python {
        let name = path.file_name().expect("it is a file");
        write!(table, "({name:?}, {:?}),", read(path)).expect("a string can be written to");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("bridge.rs"), table + "]").expect("the build folder can be written to");
}
