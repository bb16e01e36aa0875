//! What the render needs from outside the .blend, beside libraries: fonts, imported files, caches,
//! the images of modifiers, and Python. Blender carries on without any of them.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Fault, Judge, files, images, rules};
use crate::facts::supplement::{Driver, File, Owner, Usage};
use crate::finding::Subject;
use crate::paths::{self, Lookup};

rules! {
    FONT_MISSING = Broken "font-missing", "A font's file is missing or damaged",
    "Blender sets the text in its built-in font instead, so the letters have other shapes and \
     sizes. That goes for text objects and for the String to Curves node. A packed font needs no \
     file.";
    IMPORT_MISSING = Broken "import-missing", "An Import node's file is missing or damaged",
    "Geometry Nodes go on with nothing in its place. The path is followed through String nodes, \
     Join Strings, switches, groups and the modifier's inputs.";
    CACHE_MISSING = Broken "cache-missing", "A cache that shapes a mesh is missing",
    "A Mesh Cache, an Alembic or USD file, Multires' external file or a baked simulation is \
     gone, and Blender shows the mesh as it is without that.";
    BAKE_MISSING = Advice "bake-missing", "A Geometry Nodes bake is not on the disk",
    "The modifier names a folder for its bake, and that is gone or empty. Blender then computes \
     the nodes anew, which is no longer what was baked if their inputs have changed, or if they \
     simulate.";
    PATH_COMPUTED = Advice "path-computed", "An Import node's path is computed",
    "The bake cannot tell which file it is, and so cannot tell when that has changed. The scene \
     is baked again every time, and `--watch` does not follow the file.";
    DRIVER_PYTHON = Broken "driver-python", "A driver needs Python",
    "Files are baked with their scripts off, and Blender then skips such a driver. An expression \
     may use its variables, `frame` and mathematical functions. It may not use `bpy`, `self`, \
     `noise`, a function of your own, or an attribute such as `.x`.";
}

/// What Blender lets an expression name with scripts off: Python's `math`, and a few more.
const SAFE_NAMES: &str = "acos acosh all any asin asinh atan atan2 atanh bool cbrt ceil clamp comb \
    copysign cos cosh degrees depsgraph dist e erf erfc exp exp2 expm1 fabs factorial float floor \
    fma fmod frame frexp fsum gamma gcd hypot inf int isclose isfinite isinf isnan isqrt lcm ldexp \
    len lerp lgamma log log10 log1p log2 max min modf nan nextafter perm pi pow prod radians \
    remainder round sin sinh smoothstep sqrt sum sumprod tan tanh tau trunc ulp";
/// Prefixes of the properties that only the viewport reads.
const VIEWPORT_PROPERTIES: [&str; 5] =
    ["hide_viewport", "hide_select", "show_viewport", "custom_shape", "display"];

pub fn check(judge: &mut Judge<'_>) {
    let facts = judge.facts;
    let own = facts.objects.iter().flat_map(|object| &object.shaping_images);
    for image in own.chain(&facts.supplement.shaping_images) {
        images::check_files(judge, *image, "took the mesh that Blender makes without it");
    }
    for file in &facts.supplement.files {
        if let Some(fault) = check_file(judge, file) {
            judge.report_on(subject(judge, &file.owner), fault);
        }
    }
    for driver in &facts.supplement.drivers {
        if let Some(fault) = check_driver(driver) {
            judge.report_on(subject(judge, &driver.owner), fault);
        }
    }
}

pub fn subject(judge: &Judge<'_>, owner: &Owner) -> Subject {
    let library = owner.library.map(|at| judge.file_of(Some(at)));
    Subject { kind: owner.kind, name: owner.name.clone(), library }
}

fn check_file(judge: &mut Judge<'_>, file: &File) -> Option<Fault> {
    let Some(stored) = &file.path else {
        judge.inputs.insert_unknown();
        return Some(computed_path(file));
    };
    let (path, is_there) = note(judge, file, stored);
    let by = &file.by;
    let absent = path.display();
    let is_pointer = is_there && is_lfs_pointer(&path);
    let is_damaged = is_there && !is_pointer;
    let cause = if !is_there {
        format!("there is no {absent}")
    } else if is_pointer {
        format!("{absent} is a Git LFS pointer")
    } else {
        format!("{absent}: {}", file.errors.first()?)
    };
    let state = if is_damaged { "damaged" } else { "missing" };
    let fault = match file.usage {
        Usage::SpareFile | Usage::SpareFolder => return None,
        Usage::Font => FONT_MISSING
            .fault(format!("needs a font that is {state}: {cause}"))
            .at(if by.is_empty() { "Data Properties > Font" } else { NODES }, "Font", "filepath")
            .help("Put the file there, or choose File > External Data > Find Missing Files.")
            .instead("took Blender's built-in font"),
        Usage::Import => IMPORT_MISSING
            .fault(format!("imports a file that is {state}, in the node \"{by}\": {cause}"))
            .at(NODES, "Path", "modifiers")
            .help("Put the file there, or give the node its new path.")
            .instead(WITHOUT),
        Usage::Cache | Usage::CacheSeries | Usage::CacheFolder => CACHE_MISSING
            .fault(format!("needs a cache that is missing, for \"{by}\": {cause}"))
            .at(MODIFIERS, by, "modifiers")
            .help("Put it there, or bake it again in Blender.")
            .instead(WITHOUT),
        Usage::BakeFolder => BAKE_MISSING
            .fault(format!("has no bake on the disk for \"{by}\": there is nothing in {absent}"))
            .at(MODIFIERS, "Bake Path", "modifiers")
            .help("Bake it again in Blender. If it needs no bake, clear the modifier's Bake Path.")
            .instead(WITHOUT),
    };
    if is_damaged {
        let help = "Replace the file with a copy that is whole.";
        return Some(fault.help(help).values(stored, "a file that Blender reads"));
    }
    let fault = if is_pointer { fault.help("Run `git lfs pull`.") } else { fault };
    Some(fault.values(stored, "a path that exists"))
}

fn is_lfs_pointer(file: &Path) -> bool {
    let mut start = [0; files::LFS_POINTER.len()];
    let read = || std::fs::File::open(file).and_then(|mut opened| opened.read_exact(&mut start));
    file.is_file().then(read).is_some_and(|read| read.is_ok()) && start == files::LFS_POINTER
}

const NODES: &str = "Geometry Node Editor";
const MODIFIERS: &str = "Modifier Properties";
const WITHOUT: &str = "took the mesh that Blender makes without it";

/// Adds the file or folder at `stored` to the inputs. Returns its path, and whether it exists.
fn note(judge: &mut Judge<'_>, file: &File, stored: &str) -> (PathBuf, bool) {
    let holder = judge.file_of(file.holder);
    let folder = paths::folder_of(&holder);
    let path = paths::resolve(stored, folder);
    let is_there = match file.usage {
        Usage::CacheFolder | Usage::BakeFolder | Usage::SpareFolder => {
            judge.inputs.insert_folder(&path);
            path.read_dir().is_ok_and(|mut entries| entries.next().is_some())
        }
        Usage::CacheSeries => {
            let series = paths::series_of(&path);
            judge.inputs.extend(series.iter().cloned());
            !series.is_empty()
        }
        // A file that differs in letter case is missing on some systems, so it counts as missing.
        _ => matches!(paths::look_up(stored, folder), Lookup::Found(_)),
    };
    judge.inputs.insert(path.clone());
    (path, is_there)
}

fn computed_path(file: &File) -> Fault {
    let by = &file.by;
    let fault = match file.errors.first() {
        Some(error) => IMPORT_MISSING
            .fault(format!("cannot import a file in the node \"{by}\": {error}"))
            .help("Put the file there, or mend the nodes that make its path.")
            .instead(WITHOUT),
        None => PATH_COMPUTED
            .fault(format!("computes the path of the node \"{by}\""))
            .help("Type the path into the node, a String node or the modifier."),
    };
    fault.at(NODES, "Path", "modifiers")
}

fn check_driver(driver: &Driver) -> Option<Fault> {
    let Driver { path, expression, .. } = driver;
    let is_safe = |name: &&String| SAFE_NAMES.split_whitespace().any(|safe| safe == *name);
    let name = driver.names.iter().find(|name| !is_safe(name))?;
    let property = path.rsplit('.').next().unwrap_or(path);
    let is_seen = !["CAMERA", "SPEAKER"].contains(&driver.on.as_str())
        && !VIEWPORT_PROPERTIES.iter().any(|start| property.starts_with(start));
    is_seen.then(|| {
        DRIVER_PYTHON
            .fault(format!("has a driver on {path} that needs Python, for `{name}`"))
            .at("Drivers Editor", "Expression", path)
            .values(expression, "variables and plain arithmetic")
            .help("Give the driver a variable for each value that it reads, or delete the driver.")
            .instead("took what Blender shows for it")
    })
}
