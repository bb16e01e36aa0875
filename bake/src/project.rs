//! A project: the folder that `bake.toml` marks, and what that file sets.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::cache::Url;
use crate::finding::Severity;
use crate::game_file::{self, GameFile};
use crate::paths;
use crate::rules::{self, Group, Rule};
pub use crate::spelling::suggestion;

pub const FILE: &str = "bake.toml";
/// The name and the text of a new project's `game.toml`.
#[doc(hidden)]
pub const NEW_GAME: (&str, &str) = (game_file::FILE, game_file::EXAMPLE);
const KEYS: [&str; 5] = ["scenes", "dummy", "cache_megabytes", SHARED_CACHE, "rules"];
const SHARED_CACHE: &str = "shared_cache";
/// It names another shared cache, or with nothing in it, none.
const SHARED_CACHE_VARIABLE: &str = "HULKEN_SHARED_CACHE";
/// These would fire on ordinary work.
const OFF_UNLESS_ASKED: [&str; 7] = [
    "view-transform",
    "source-note",
    "body-shape",
    "body-placement",
    "passive-shape",
    "body-option",
    "body-constraint",
];
const LEVELS: [&str; 3] = ["error", "warning", "off"];

#[derive(Clone, Debug)]
pub struct Project {
    /// For a .blend in no project, the folder that holds it.
    pub root: PathBuf,
    /// Whether it has a `bake.toml`.
    pub marked: bool,
    pub scenes: PathBuf,
    /// The .blend of the model that dummies and players are drawn as.
    pub dummy: Option<PathBuf>,
    pub cache_bytes: u64,
    /// Severity overrides, by a rule's code or its group. `None` turns the rule off.
    pub levels: BTreeMap<String, Option<Severity>>,
}

impl Project {
    /// The project that holds `path`, a file or a folder, or else a default one around it.
    pub fn around(path: &Path) -> Result<Self> {
        let path = paths::absolute(path);
        let folder = if path.is_dir() { &path } else { paths::folder_of(&path) };
        match folder.ancestors().find(|each| each.join(FILE).is_file()) {
            Some(root) => {
                let file = root.join(FILE);
                let project = schemas::text::read(&file)
                    .map_err(anyhow::Error::from)
                    .and_then(|text| Self::parse(root, &text));
                project.with_context(|| file.display().to_string())
            }
            None => Ok(Self::unmarked(folder)),
        }
    }

    fn unmarked(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            marked: false,
            scenes: root.join("assets").join("scenes"),
            dummy: None,
            cache_bytes: 2000 << 20,
            levels: BTreeMap::new(),
        }
    }

    fn parse(root: &Path, text: &str) -> Result<Self> {
        let mut project = Self { marked: true, ..Self::unmarked(root) };
        for (key, value) in &text.parse::<toml::Table>()? {
            match key.as_str() {
                "scenes" => project.scenes = inside(root, key, value)?,
                "dummy" => project.dummy = Some(inside(root, key, value)?),
                "cache_megabytes" => {
                    let size = value.as_integer().and_then(|size| u32::try_from(size).ok());
                    let size =
                        size.context("`cache_megabytes` must be a whole number, such as 2000")?;
                    project.cache_bytes = u64::from(size) << 20;
                }
                SHARED_CACHE => drop(parse_url(value)?),
                "rules" => {
                    let table =
                        value.as_table().context("`rules` must be a table: write [rules]")?;
                    for (name, level) in table {
                        project.levels.insert(name.clone(), parse_level(name, level)?);
                    }
                }
                _ if rules::names().any(|name| name == key) => {
                    bail!("`{key}` belongs under [rules]")
                }
                _ => bail!("there is no key `{key}`. {}", suggestion(key, KEYS)),
            }
        }
        Ok(project)
    }

    /// It is read anew, since the released struct has no field for it.
    pub(crate) fn shared_cache(&self) -> Result<Option<Url>> {
        if let Ok(typed) = std::env::var(SHARED_CACHE_VARIABLE) {
            let url = (!typed.trim().is_empty()).then(|| Url::parse(&typed)).transpose();
            return url.map_err(|why| anyhow!("{SHARED_CACHE_VARIABLE} {why}"));
        }
        let text = schemas::text::read(&self.root.join(FILE)).unwrap_or_default();
        text.parse::<toml::Table>()?.get(SHARED_CACHE).map(parse_url).transpose()
    }

    /// How a rule is reported here. `None` means that it is off.
    pub fn severity(&self, rule: &Rule) -> Option<Severity> {
        let set = self.levels.get(rule.code).or_else(|| self.levels.get(rule.group.name()));
        let usual = (!OFF_UNLESS_ASKED.contains(&rule.code)).then(|| rule.group.severity());
        match set.copied().unwrap_or(usual) {
            // A newer Blender must never block a designer's bake.
            Some(_) if rule.code == rules::settings::BLENDER_NEWER.code => Some(Severity::Warning),
            level => level,
        }
    }

    pub fn baked(&self) -> PathBuf {
        self.root.join("baked")
    }

    /// Where textures belong.
    pub fn textures(&self) -> PathBuf {
        if self.marked {
            self.root.join("assets").join("textures")
        } else {
            self.root.join("textures")
        }
    }

    /// Every scene's .blend. A project that neither has nor names a folder of scenes keeps them in
    /// its root.
    pub fn scene_files(&self) -> Result<Vec<PathBuf>> {
        let mut found = self.search()?.files;
        let weapons = Vec::from_iter(GameFile::read(&self.root).models());
        found.retain(|file| Some(file) != self.dummy.as_ref() && !weapons.contains(file));
        found.sort();
        ensure!(
            !found.is_empty(),
            "there is no .blend file in {}. Name one, or start a project with `bake new FOLDER`.",
            self.scenes.display()
        );
        Ok(found)
    }

    /// Those of its scenes, and `own`, which may not be saved yet.
    pub(crate) fn scene_names(&self, own: &str) -> Vec<String> {
        let files = self.scene_files().unwrap_or_default();
        let names =
            files.iter().filter_map(|file| Some(file.file_stem()?.to_string_lossy().into_owned()));
        BTreeSet::from_iter(names.chain([own.to_owned()])).into_iter().collect()
    }

    /// Where its `game.toml` belongs.
    #[doc(hidden)]
    pub fn game_file(&self) -> PathBuf {
        self.root.join(game_file::FILE)
    }

    /// Every folder in which a new .blend would be a scene.
    #[doc(hidden)]
    pub fn scene_folders(&self) -> Result<Vec<PathBuf>> {
        Ok(self.search()?.folders)
    }

    fn search(&self) -> Result<Found> {
        let mut found = Found::default();
        match self.scenes.is_dir() || self.scenes != Self::unmarked(&self.root).scenes {
            true => blend_files(&self.scenes, 8, &mut found)?,
            false => blend_files(&self.root, 0, &mut found)?,
        }
        Ok(found)
    }
}

#[derive(Default)]
struct Found {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

fn blend_files(folder: &Path, depth: u32, found: &mut Found) -> Result<()> {
    found.folders.push(folder.to_owned());
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
    for path in entries.flatten().map(|entry| entry.path()) {
        if paths::file_name(&path).starts_with('.') {
            continue;
        } else if path.is_dir() && depth > 0 {
            blend_files(&path, depth - 1, found)?;
        } else if path.extension().is_some_and(|each| each.eq_ignore_ascii_case("blend")) {
            found.files.push(path);
        }
    }
    Ok(())
}

fn inside(root: &Path, key: &str, value: &toml::Value) -> Result<PathBuf> {
    let text = value.as_str().with_context(|| format!("`{key}` must be a path in quotes"))?;
    let path = PathBuf::from(text.replace('\\', "/"));
    let stays =
        path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    ensure!(stays, "`{key}` must be a relative path inside the project, and {text:?} is not");
    Ok(paths::absolute(&root.join(path)))
}

fn parse_url(value: &toml::Value) -> Result<Url> {
    Url::parse(value.as_str().unwrap_or_default()).map_err(|why| anyhow!("`{SHARED_CACHE}` {why}"))
}

fn parse_level(name: &str, value: &toml::Value) -> Result<Option<Severity>> {
    ensure!(!KEYS.contains(&name), "`{name}` belongs above [rules], not under it");
    ensure!(
        rules::names().any(|known| known == name),
        "there is no rule or group `{name}`. {} `bake explain` lists them.",
        suggestion(name, rules::names())
    );
    let level = match value.as_str() {
        Some("error") => Some(Severity::Error),
        Some("warning") => Some(Severity::Warning),
        Some("off") => None,
        Some(other) => {
            bail!("`{name}`: there is no level {other:?}. {}", suggestion(other, LEVELS))
        }
        None => bail!("`{name}` must be \"error\", \"warning\" or \"off\", in quotes"),
    };
    let broken =
        rules::find(name).map_or(name == Group::Broken.name(), |rule| rule.group == Group::Broken);
    ensure!(
        !broken || level == Some(Severity::Error),
        "`{name}` cannot be lowered: the game would not play as the scene says. Use `bake --draft` to try a level that breaks it."
    );
    Ok(level)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Project::parse(Path::new("/game"), text).unwrap_err().to_string()
    }

    #[test]
    fn a_code_overrides_its_group() {
        let text = "[rules]\nhouse = 'error'\nimage-packed = 'off'\nlook = 'warning'";
        let project = Project::parse(Path::new("/game"), text).unwrap();
        let level = |code| project.severity(rules::find(code).unwrap());
        assert_eq!(level("absolute-path"), Some(Severity::Error));
        assert_eq!(level("image-packed"), None);
        assert_eq!(level("node-not-drawn"), Some(Severity::Warning));
        assert_eq!(level("no-spawn"), Some(Severity::Error));
    }

    #[test]
    fn slips_get_a_suggestion() {
        assert!(error("[rule]").contains("Did you mean `rules`?"));
        assert!(error("[rules]\nimage_packed = 'off'").contains("Did you mean `image-packed`?"));
        assert!(error("[rules]\nhouse = 'warn'").contains("Did you mean `warning`?"));
        assert!(!error("[rules]\nhouse = ''").contains("Did you mean"));
        assert!(error("house = 'error'").contains("belongs under [rules]"));
    }

    #[test]
    fn broken_rules_stay_errors_and_paths_stay_inside() {
        assert!(error("[rules]\nno-spawn = 'warning'").contains("cannot be lowered"));
        assert!(error("[rules]\nbroken = 'off'").contains("cannot be lowered"));
        assert!(error("scenes = '../elsewhere'").contains("inside the project"));
    }

    #[test]
    fn any_editor_may_have_saved_it() {
        let folder = tempfile::tempdir().unwrap();
        let text = "\u{feff}[ rules ]\r\n\thouse\u{a0}=  \"error\"\r\n";
        let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &wide] {
            std::fs::write(folder.path().join(FILE), bytes).unwrap();
            assert_eq!(
                Project::around(folder.path()).unwrap().levels["house"],
                Some(Severity::Error)
            );
        }
    }
}
