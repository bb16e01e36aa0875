//! The .blend, its libraries, and the paths by which it links files.

use std::io::Read;
use std::path::Path;

use super::{Fault, Judge, rules};
use crate::finding::{Action, Kind, Subject};
use crate::paths::{self, Lookup};

/// The first bytes of a Git LFS pointer, which stands in for a file that has not been fetched.
pub const LFS_POINTER: &[u8] = b"version https://git-lfs";

rules! {
    NOT_A_BLEND = Broken "not-a-blend", "The file is not one that Blender can open",
    "It is another kind of file, it was cut short, a newer Blender saved it, or it is a Git LFS \
     pointer that was never fetched. Blender keeps the previous save beside it as `.blend1`.";
    BLENDER_FAILED = Broken "blender-failed", "Blender crashed, hung or raised an error on this file",
    "The bake opens each file in a Blender of its own, with scripts off, and ends it if it says \
     nothing for `--timeout` seconds. The finding holds the last lines that Blender printed. The \
     exit status is 2, since the scene was never judged.";
    LIBRARY_MISSING = Broken "library-missing", "Linked data is missing",
    "Blender opens a scene whose library is gone, or no longer holds what is linked from it, with \
     only a warning and a hole where the data stood. The bake refuses it when the render needs \
     that data.";
    PATH_SPELLING = Broken "path-spelling", "A path differs from the file's name in case or Unicode form",
    "Windows and macOS find `wood.png` when the file is `Wood.png`, and Linux does not. The same \
     goes for an accent written as one character or as two. Such a path is refused on every \
     system, so that a level which bakes on one bakes on all. Backslashes are fine.";
    ABSOLUTE_PATH = House "absolute-path", "A library, an image or a sound is linked by an absolute path",
    "An absolute path works on one computer. A relative one, which starts with `//`, works \
     wherever the project is copied.";
    SOURCE_NOTE = House "source-note", "An asset has no note of its source and licence",
    "Each .blend and texture of a project has a Markdown file beside it, named like \
     `wood.png.md`, that says where it came from and under what licence. Files outside a project \
     are not asked for one. It would fire on every new file, so it is off unless a project sets \
     its level or its group's.";
}

/// Checks a file's magic bytes, and returns a fault if Blender should not be asked to open it.
pub fn sniff(file: &Path) -> std::io::Result<Option<Fault>> {
    let mut start = Vec::new();
    std::fs::File::open(file)?.take(32).read_to_end(&mut start)?;
    // Plain, gzip and Zstandard.
    let magics: [&[u8]; 3] = [b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd"];
    Ok(if magics.iter().any(|magic| start.starts_with(magic)) {
        None
    } else if start.starts_with(LFS_POINTER) {
        Some(
            NOT_A_BLEND
                .fault("is a Git LFS pointer, not a .blend file")
                .help("Run `git lfs pull`."),
        )
    } else {
        let help = "Name a file that Blender saved. For a glTF model, use `bake import`.";
        Some(NOT_A_BLEND.fault("is not a .blend file").help(help))
    })
}

pub fn check_sources(judge: &mut Judge<'_>) {
    let facts = judge.facts;
    let source = judge.source;
    judge
        .inputs
        .extend(facts.files.iter().map(|file| paths::resolve(file, paths::folder_of(source))));
    if !facts.path.is_empty() {
        judge.inputs.insert(source.to_owned());
        check_note(judge, source);
    }
    let blocks = facts.objects.iter().flat_map(|object| object.data.iter().chain([&object.block]));
    let blocks = blocks.chain(facts.materials.iter().chain(&facts.world).map(|each| &each.block));
    let mut rendered = vec![false; facts.libraries.len()];
    for library in blocks.filter_map(|block| block.library) {
        rendered[library] = true;
    }
    for (library, rendered) in facts.libraries.iter().zip(rendered) {
        let wanted: Vec<_> =
            facts.missing.iter().filter(|each| each.library == library.path).collect();
        if library.packed || (!rendered && wanted.is_empty()) {
            continue;
        }
        let subject = Subject { kind: Kind::Library, name: library.path.clone(), library: None };
        let lookup = check_path(judge, &subject, &library.path, source, true);
        let names: Vec<_> =
            wanted.iter().map(|each| format!("{} \"{}\"", each.kind, each.name)).collect();
        let (problem, help) = match lookup {
            Lookup::Missing(path) => (
                format!("is missing: there is no {}", path.display()),
                "Put the file back, or in the Outliner's Blender File view right-click the library and choose Relocate.",
            ),
            Lookup::Found(_) if !wanted.is_empty() => (
                format!("does not hold {}", names.join(", ")),
                "Give the data its old name again in the library, or link what replaced it.",
            ),
            _ => continue,
        };
        let fault =
            LIBRARY_MISSING.fault(problem).at("Outliner > Blender File", "File Path", "filepath");
        let fault = fault.values(&library.path, "a file that holds the linked data").help(help);
        judge.report_on(subject, fault.instead("left out what is linked from it"));
    }
}

/// Looks up a path that the .blend `holder` stores. Reports every fault except a missing file,
/// which is left to the caller.
pub fn check_path(
    judge: &mut Judge<'_>,
    subject: &Subject,
    stored: &str,
    holder: &Path,
    can_fix: bool,
) -> Lookup {
    check_stored_path(judge, subject, (stored, holder), [can_fix, false])
}

/// The same for a sound or a script, whose `subject` is the object or the material that names it.
pub fn check_named_path(
    judge: &mut Judge<'_>,
    subject: &Subject,
    stored: &str,
    holder: &Path,
) -> Lookup {
    check_stored_path(judge, subject, (stored, holder), [false, true])
}

fn is_speaker(judge: &Judge<'_>, subject: &Subject) -> bool {
    judge.facts.objects.iter().any(|it| it.kind == "SPEAKER" && it.block.name == subject.name)
}

fn check_stored_path(
    judge: &mut Judge<'_>,
    subject: &Subject,
    (stored, holder): (&str, &Path),
    [can_fix, is_named]: [bool; 2],
) -> Lookup {
    let folder = paths::folder_of(holder);
    let lookup = paths::look_up(stored, folder);
    judge.inputs.insert(paths::resolve(stored, folder));
    let (Lookup::Found(file) | Lookup::Misspelt(file)) = &lookup else { return lookup };
    judge.inputs.insert(file.clone());
    let is_library = subject.kind == Kind::Library;
    let panel = match subject.kind {
        Kind::Library => "Outliner > Blender File",
        Kind::Object if is_named && is_speaker(judge, subject) => "Speaker Properties > Sound",
        _ if is_named => "Custom Properties",
        _ => "Image Editor > Sidebar > Image",
    };
    let relative = paths::stored(file, folder);
    let right = relative.clone().unwrap_or_else(|| file.display().to_string());
    let fix = Action::set(if is_library { "filepath" } else { "filepath_raw" }, right.as_str());
    let fix = can_fix.then_some(fix);
    if matches!(lookup, Lookup::Misspelt(_)) {
        let by_case = right.to_lowercase() == stored.replace('\\', "/").to_lowercase();
        let (how, help) = match by_case {
            true => ("letter case", format!("Set the path to {right}.")),
            false => (
                "letter case or in how its accents are encoded",
                "Pick the file again in the file browser, or rename it without accents.".into(),
            ),
        };
        // Composed and decomposed accents look the same, so show them as escapes.
        let spelt = |path: &str| match by_case {
            true => path.to_owned(),
            false => path.escape_default().to_string(),
        };
        let problem =
            format!("has the path {stored}, but the file is {right}, which differs in {how}");
        let fault = PATH_SPELLING.fault(problem).at(panel, "File Path", "filepath");
        let fault = fault.values(spelt(stored), spelt(&right));
        let instead =
            if is_library { "went on with what Blender found of it" } else { "read that file" };
        judge.report_on(subject.clone(), fault.help(help).instead(instead).fix(fix));
    } else if !paths::is_relative(stored) && !judge.facts.path.is_empty() {
        let fault = ABSOLUTE_PATH.fault("has an absolute path").at(panel, "File Path", "filepath");
        let fault =
            fault.values(stored, &right).help("Choose File > External Data > Make Paths Relative.");
        judge.report_on(subject.clone(), fault.fix(relative.and(fix)));
    }
    check_note(judge, file);
    lookup
}

fn check_note(judge: &mut Judge<'_>, asset: &Path) {
    if judge.policy.root.is_none_or(|root| !asset.starts_with(root)) {
        return;
    }
    let notes = paths::notes_of(asset);
    if !notes.iter().any(|note| note.is_file()) {
        let subject = Subject { kind: Kind::File, name: paths::file_name(asset), library: None };
        let help = format!("Write its source and licence in {}.", paths::file_name(&notes[0]));
        judge.report_on(subject, SOURCE_NOTE.fault("has no .md file beside it").help(help));
    }
    judge.inputs.extend(notes);
}
