//! Embeds the Python that runs inside Blender, and fingerprints the source of a bake, of each of
//! its encoders, of the tracer and of navigation, so that neither a stamp nor a cache entry outlives
//! the code that made it.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Another version of a decoder or an encoder gives other archives.
const MANIFESTS: [&str; 8] = [
    "Cargo.toml",
    "../bounce/Cargo.toml",
    "../navigation/Cargo.toml",
    "../simulation/Cargo.toml",
    "../workspace-hack/Cargo.toml",
    "../schemas/Cargo.toml",
    "../Cargo.toml",
    "../Cargo.lock",
];

fn main() {
    link_libraries();
    let python = files(Path::new("../blender_addon/bridge"), "py");
    embed(&python);
    fingerprint("BRIDGE", python.iter());

    let schemas = files(Path::new("../schemas/src"), "rs");
    let bake = files(Path::new("src"), "rs");
    let navigation =
        ["../navigation/src", "../simulation/src"].map(|it| files(Path::new(it), "rs")).concat();
    fingerprint("BAKE", python.iter().chain(&bake).chain(&schemas).chain(&navigation));
    fingerprint("NAVIGATION", navigation.iter().chain(&schemas));
    fingerprint("LIGHT", files(Path::new("../bounce/src"), "rs").iter().chain(&schemas));
    for encoder in ["texture", "mesh", "collision", "pieces", "sound"] {
        let own = with_imports(&bake, &format!("encoders/{encoder}"));
        // The types that it returns are in no section, but for a sound's.
        let types = schemas.iter().filter(|file| {
            !file.starts_with("../schemas/src/sections")
                || encoder == "sound" && file.ends_with("sounds.rs")
        });
        fingerprint(&encoder.to_uppercase(), own.into_iter().chain(types));
    }
}

fn link_libraries() {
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
}

fn embed(python: &[PathBuf]) {
    let mut table = String::from("&[");
    for path in python {
        let name = path.file_name().expect("it is a file");
        write!(table, "({name:?}, {:?}),", read(path)).expect("a string can be written to");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("bridge.rs"), table + "]").expect("the build folder can be written to");
}

/// Sets `NAME_FINGERPRINT`, and for the tests `NAME_SOURCES`.
fn fingerprint<'a>(name: &str, sources: impl Iterator<Item = &'a PathBuf>) {
    let mut hasher = blake3::Hasher::new();
    let mut names = Vec::new();
    for path in sources.map(PathBuf::as_path).chain(MANIFESTS.map(Path::new)) {
        println!("cargo::rerun-if-changed={}", path.display());
        hasher.update(read(path).as_bytes());
        names.push(path.display().to_string().replace('\\', "/"));
    }
    println!("cargo::rustc-env={name}_FINGERPRINT={}", hasher.finalize());
    println!("cargo::rustc-env={name}_SOURCES={}", names.join(" "));
}

/// The files of a module, and of every top-level module that it reaches by a `crate::` path.
fn with_imports<'a>(all: &'a [PathBuf], module: &str) -> BTreeSet<&'a PathBuf> {
    let mut found = BTreeSet::new();
    let mut waiting = vec![Path::new("src").join(module)];
    while let Some(module) = waiting.pop() {
        for file in all.iter().filter(|file| file.with_extension("").starts_with(&module)) {
            if !found.insert(file) {
                continue;
            }
            for path in read(file).split("crate::").skip(1) {
                let name = path.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                // `crate::{a, b}` gives no name, and so the whole crate.
                waiting.push(Path::new("src").join(name.take(1).collect::<String>()));
            }
        }
    }
    found
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let entries = fs::read_dir(folder).expect("the workspace is whole");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("it can be listed").path()).collect();
    paths.sort();
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|each| each == extension) {
            found.push(path);
        }
    }
    found
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).expect("source is UTF-8")
}
