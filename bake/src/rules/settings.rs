//! Reading a datablock's settings so that none is ignored silently.
//!
//! A [`Reader`] notes each setting that a rule takes. When it finishes, it refuses every other
//! that differs from a new datablock's. Those in [`inert`](super::inert) never arrive.

use super::{Fault, Judge, Rule, inert, interface, rules};
use crate::facts::{Facts, Setting, SettingsId, Value};
use crate::finding::{Action, Subject};

rules! {
    SETTING_NOT_DRAWN = Look "setting-not-drawn", "A setting that the game does not draw has been changed",
    "Every setting of a rendered scene, view layer, collection, World, object, light, material, \
     node and image is either drawn, known not to change the picture, or refused here when it \
     differs from a new datablock's. That includes settings that a later Blender adds. The \
     finding names the setting, its panel and the value to put back.";
}

pub struct Reader<'a> {
    /// As [`inert`] names it.
    owner: &'static str,
    settings: &'a [Setting],
    taken: Vec<bool>,
}

impl<'a> Reader<'a> {
    pub fn new(facts: &'a Facts, owner: &'static str, id: SettingsId) -> Self {
        let settings = &facts.settings[id];
        Self { owner, settings, taken: vec![false; settings.len()] }
    }

    pub fn take(&mut self, path: &str) -> Option<&'a Setting> {
        let at = self.settings.iter().position(|setting| setting.path == path)?;
        self.taken[at] = true;
        Some(&self.settings[at])
    }

    /// For settings that cannot change the picture, given what else has been read.
    pub fn pass_over(&mut self, paths: &[&str]) {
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
        let value = parse(&setting.value).inspect(|_| self.pass_over(&[path]));
        value.or_else(|| parse(&setting.default)).unwrap_or_default()
    }

    /// Takes a setting, and words the fault if it is not `wanted`.
    pub fn demand(
        &mut self,
        rule: &'static Rule,
        path: &str,
        wanted: impl Into<Value>,
    ) -> Option<Fault> {
        let (setting, wanted) = (self.take(path)?, wanted.into());
        (!setting.value.is_like(&wanted)).then(|| self.fault(rule, setting, &wanted))
    }

    /// The fault of each setting that was changed and that nothing took.
    pub fn leftovers(&self, rule: &'static Rule) -> Vec<Fault> {
        let untaken = self.settings.iter().zip(&self.taken).filter(|(_, taken)| !**taken);
        untaken
            .filter_map(|(setting, _)| {
                let new = inert::new_value(self.owner, setting);
                (!setting.value.is_like(&new)).then(|| self.fault(rule, setting, &new))
            })
            .collect()
    }

    pub fn finish(self, judge: &mut Judge<'_>, subject: impl Fn(&Judge<'_>) -> Subject) {
        for fault in self.leftovers(&SETTING_NOT_DRAWN) {
            judge.report_on(
                subject(judge),
                fault.instead("drew it as if that had not been changed"),
            );
        }
    }

    fn fault(&self, rule: &'static Rule, setting: &Setting, wanted: &Value) -> Fault {
        let (Setting { path, value, .. }, label) = (setting, interface::label(self.owner, setting));
        let (panel, found, shown) =
            (interface::panel(self.owner, path), setting.shown(value), setting.shown(wanted));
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

/// The fix that gives each of `paths` the same value.
pub fn set_all(paths: &[&str], value: &Value) -> Action {
    Action::Set { values: paths.iter().map(|path| ((*path).to_owned(), value.clone())).collect() }
}
