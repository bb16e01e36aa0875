//! Reads any bytes as each text file that users type, and as each that we write and read back.
//!
//! An address in one is only parsed. No reader here looks a name up or opens a socket.

use std::fs;
use std::path::{Path, PathBuf};

use bake::blender::Pin;
use bake::facts::{Facts, Report};
use bake::job::{self, Job, Options};
use bake::progress::Progress;
use bake::project::{self, Project};
use runtime::commands::server::check_config;
use runtime::server::key_file;
use schemas::folder::stem_of;
use schemas::light::Light;
use schemas::manifest::{self, FileName, Manifest, Scene};
use schemas::world::World;
use schemas::{Folder, text};
use tempfile::TempDir;

/// The scene that the seeds in `tests/seeds.py` speak of.
const SCENE: &str = "level";
/// With `check`, a job uses no shared cache.
const OPTIONS: Options = Options { draft: true, check: true, force: true };

/// Writes the bytes into a folder of its own, and returns whether they were accepted.
type Reader = fn(&Path, &[u8]) -> bool;

const READERS: [(&str, Reader); 9] = [
    ("project", project),
    ("game", game),
    ("pin", pin),
    ("manifest", manifest),
    ("products", products),
    ("live", live),
    ("origins", origins),
    ("server", server),
    ("key", key),
];

thread_local! {
    // Unlike a static, it is dropped when the program ends.
    static FOLDER: TempDir = tempfile::tempdir().expect("there is a folder for temporary files");
}

/// Returns whether they were a good file of any kind.
pub fn read_as_each(bytes: &[u8]) -> bool {
    FOLDER.with(|folder| {
        let text = text::read(&put(folder.path().join("text"), bytes)).expect("any bytes will do");
        assert!(!text.contains('\r'));
        READERS.map(|(name, read)| read(&folder.path().join(name), bytes)).contains(&true)
    })
}

fn put(path: PathBuf, bytes: &[u8]) -> PathBuf {
    fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| fs::write(&path, bytes))
        .expect("the folder is ours");
    path
}

fn project(root: &Path, bytes: &[u8]) -> bool {
    put(root.join(project::FILE), bytes);
    Job::new(&root.join("level.blend"), None, OPTIONS).is_ok()
}

/// On through the rules, with an empty scene.
fn game(root: &Path, bytes: &[u8]) -> bool {
    let job = Job::new(&root.join("level.blend"), None, OPTIONS).expect("it is in no project");
    put(job.project.game_file(), bytes);
    let report = Report { settings: vec![Vec::new()], ..Report::default() };
    let facts = Facts::new(report, vec![Box::new([])]).expect("each index is 0");
    let judged = job.judge(&facts, &Progress::default());
    let (outcome, _) = judged.expect("a fault is a finding, and no error");
    outcome.findings.iter().all(|finding| finding.code != "game-file")
}

fn pin(root: &Path, bytes: &[u8]) -> bool {
    put(root.join(Pin::FILE), bytes);
    let Ok(pin) = Pin::around(root) else { return false };
    assert!(pin.accepts(pin.least()), "{pin}");
    true
}

fn manifest(root: &Path, bytes: &[u8]) -> bool {
    put(root.join(manifest::FILE), bytes);
    let folder = Folder::new(root);
    folder.check_ownership().ok();
    let Ok(manifest) = folder.manifest() else { return false };
    for name in manifest.files() {
        assert_eq!(Path::new(name.as_str()).components().count(), 1);
    }
    folder.choose(&manifest, None).is_ok()
}

fn products(root: &Path, bytes: &[u8]) -> bool {
    let folder = Folder::new(root);
    put(folder.products().join("index.json"), bytes);
    folder.product::<Light>(SCENE).ok();
    folder.product_name::<Light>(SCENE).is_ok_and(|name| name.is_some())
}

/// A folder whose manifest names one scene, with hashes of zeros.
fn baked(root: &Path) -> (Folder, Scene) {
    let [render, world] = ["hbs", "hbw"].map(|kind| FileName::new(SCENE, [0; 32].into(), kind));
    let scene = Scene { render, world };
    let manifest =
        Manifest { scenes: [(SCENE.into(), scene.clone())].into(), ..Manifest::default() };
    let folder = Folder::new(root.join("baked"));
    let json = serde_json::to_vec(&manifest).expect("its keys are strings");
    put(folder.path().join(manifest::FILE), &json);
    (folder, scene)
}

/// The index is accepted if the scene is then an edited one.
fn live(root: &Path, bytes: &[u8]) -> bool {
    let (folder, base) = baked(root);
    let _writer = folder.go_live(SCENE).expect("the folder is ours");
    put(folder.cache().join(format!("live/{}.json", stem_of(SCENE))), bytes);
    let folder = folder.following_live();
    let scene = &folder.manifest().expect("a damaged index is passed over").scenes[SCENE];
    folder.open::<World>(&scene.world).ok();
    *scene != base
}

/// As the record of origins, and as a stamp. One is accepted if it names a missing file of the
/// project as the scene's source, so that the scene is removed.
fn origins(root: &Path, bytes: &[u8]) -> bool {
    let (folder, _) = baked(root);
    put(folder.path().join(".hulken/origins.json"), bytes);
    put(folder.cache().join(format!("{}.stamp", stem_of(SCENE))), bytes);
    let project = Project::around(root).expect("it is in no project");
    job::forget_removed(&project, &folder).expect("a damaged record is passed over");
    folder.manifest().is_ok_and(|manifest| manifest.scenes.is_empty())
}

fn server(root: &Path, bytes: &[u8]) -> bool {
    check_config(&put(root.join("server.toml"), bytes)).is_ok()
}

fn key(root: &Path, bytes: &[u8]) -> bool {
    key_file::read(Some(&put(root.join("server.key"), bytes))).is_ok()
}
