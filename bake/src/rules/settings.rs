//! Reading a datablock's settings so that none is ignored silently.
//!
//! A [`Reader`] notes each setting that a rule takes. When it finishes, it refuses every other
//! setting that differs from a new datablock's. The extractor never sends those that
//! [`inert`](super::inert) lists.

use super::{Fault, Judge, Rule, inert, interface, rules};
use crate::facts::{Facts, Setting, SettingsId, Value};
use crate::finding::{Action, Subject};
use crate::version::Version;

rules! {
    SETTING_NOT_DRAWN = Look "setting-not-drawn", "A setting that the game does not draw has been changed",
    "Every setting of a rendered scene, view layer, collection, World, object, light, material, \
     node and image is either drawn, known not to change the picture, or refused here when it \
     differs from a new datablock's. That includes settings that a later Blender adds. The \
     finding names the setting, its panel and the value to put back.";
    BLENDER_NEWER = Advice "blender-newer", "This Blender is newer than hulken knows",
    "The bake is tested with Blender 5.2 and 5.3. A later one has settings of its own. One of \
     those is refused like any other if it seems to have been changed. If it is merely off, or \
     the file is older than the setting, this finding names it, and the bake goes on. It is never \
     an error.";
}

#[derive(Clone)]
pub struct Reader<'a> {
    /// The kind of struct that has the settings, as [`inert`] names it.
    owner: &'static str,
    settings: &'a [Setting],
    taken: Vec<bool>,
}

impl<'a> Reader<'a> {
    pub fn new(facts: &'a Facts, owner: &'static str, id: SettingsId) -> Self {
        Self::over(owner, &facts.settings[id])
    }

    pub fn over(owner: &'static str, settings: &'a [Setting]) -> Self {
        Self { owner, settings, taken: vec![false; settings.len()] }
    }

    pub fn take(&mut self, path: &str) -> Option<&'a Setting> {
        let at = self.settings.iter().position(|setting| setting.path == path)?;
        self.taken[at] = true;
        Some(&self.settings[at])
    }

    /// Marks settings as taken that cannot change the picture, given what else has been read.
    pub fn ignore(&mut self, paths: &[&str]) {
        for path in paths {
            self.take(path);
        }
    }

    pub fn flag(&mut self, path: &str) -> bool {
        self.take(path).is_some_and(|setting| setting.value == Value::Flag(true))
    }

    pub fn text(&mut self, path: &str) -> &'a str {
        match self.take(path).map(|setting| &setting.value) {
            Some(Value::Text(text)) => text,
            _ => "",
        }
    }

    pub fn number(&mut self, path: &str) -> f32 {
        self.parsed(path, Value::number)
    }

    pub fn triple(&mut self, path: &str) -> [f32; 3] {
        self.parsed(path, Value::triple)
    }

    /// A value that is not finite is left untaken, and so refused.
    fn parsed<T: Default>(&mut self, path: &str, parse: fn(&Value) -> Option<T>) -> T {
        let Some(setting) = self.settings.iter().find(|setting| setting.path == path) else {
            return T::default();
        };
        let value = parse(&setting.value).inspect(|_| self.ignore(&[path]));
        value.or_else(|| parse(&setting.default)).unwrap_or_default()
    }

    /// Takes a setting, and returns a fault if its value is not `wanted`.
    pub fn require(
        &mut self,
        rule: &'static Rule,
        path: &str,
        wanted: impl Into<Value>,
    ) -> Option<Fault> {
        let setting = self.take(path)?;
        let wanted = wanted.into();
        (!setting.value.is_like(&wanted)).then(|| self.fault(rule, setting, &wanted))
    }

    /// The fault of each setting that was changed and that nothing took.
    pub fn leftovers(&self, judge: &mut Judge<'_>, rule: &'static Rule) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (setting, _) in self.settings.iter().zip(&self.taken).filter(|(_, taken)| !**taken) {
            let new = inert::new_value(self.owner, setting);
            if setting.value.is_like(&new) {
                continue;
            } else if is_new_and_untouched(judge.facts, self.owner, setting) {
                judge.unknown_settings.insert(setting.label.clone());
            } else {
                faults.push(self.fault(rule, setting, &new));
            }
        }
        faults
    }

    pub fn finish(self, judge: &mut Judge<'_>, subject: impl Fn(&Judge<'_>) -> Subject) {
        for fault in self.leftovers(judge, &SETTING_NOT_DRAWN) {
            judge.report_on(
                subject(judge),
                fault.instead("drew it as if that had not been changed"),
            );
        }
    }

    fn fault(&self, rule: &'static Rule, setting: &Setting, wanted: &Value) -> Fault {
        let Setting { path, value, .. } = setting;
        let label = interface::label(self.owner, setting);
        let panel = interface::panel(self.owner, path);
        let found = setting.shown(value);
        let shown = setting.shown(wanted);
        let (problem, remedy) = match (value, wanted) {
            (Value::Flag(_), _) => {
                (format!("has {label} {found}"), format!("turn {label} {shown}"))
            }
            (_, Value::None) => (format!("has {label} set to {found}"), format!("clear {label}")),
            _ => (format!("has {label} set to {found}"), format!("set {label} to {shown}")),
        };
        rule.fault(problem)
            .at(panel, label, path)
            .values(found, shown)
            .help(format!("In {panel}, {remedy}."))
    }
}

fn newer_blender(facts: &Facts) -> Option<Version> {
    facts.supplement.blender.filter(|version| version.series() > Version::NEWEST_KNOWN)
}

/// Whether a setting seems to be a newer Blender's, and not changed by the user. In an older file,
/// and in its own startup file, Blender often leaves a new setting at zero instead of its default.
fn is_new_and_untouched(facts: &Facts, owner: &str, setting: &Setting) -> bool {
    let Some(blender) = newer_blender(facts) else { return false };
    let is_older = facts.supplement.saved_by.is_some_and(|saved| saved.series() < blender.series());
    let is_zero = setting.value == Value::Flag(false) || setting.value.number() == Some(0.0);
    (is_older || is_zero) && !inert::is_refused(owner, &setting.path)
}

/// Warns once of a Blender that is newer than the rules know. It runs after every other rule.
pub fn check_version(judge: &mut Judge<'_>) {
    let Some(blender) = newer_blender(judge.facts) else { return };
    let [major, minor] = Version::NEWEST_KNOWN;
    let mut fault = BLENDER_NEWER
        .fault(format!("was read by Blender {blender}, which is newer than this hulken knows"))
        .values(blender, format!("{major}.{minor} or older"))
        .help("Update hulken. Meanwhile, `bake compare --tour` shows whether anything differs.");
    if !judge.unknown_settings.is_empty() {
        let names = Vec::from_iter(judge.unknown_settings.iter().map(String::as_str)).join(", ");
        fault = fault.instead(format!("passed over these settings: {names}"));
    }
    judge.report_scene(fault);
}

/// The fix that gives each of `paths` the same value.
pub fn set_all(paths: &[&str], value: &Value) -> Action {
    Action::Set { values: paths.iter().map(|path| ((*path).to_owned(), value.clone())).collect() }
}
