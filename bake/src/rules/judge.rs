//! Collects faults, gives each its level, and groups those that are alike.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::Rule;
use crate::facts::{Block, Facts};
use crate::finding::{Action, Finding, Fix, Kind, Severity, Subject};
use crate::inputs::Inputs;
use crate::paths;

/// What a project asks of the rules.
pub struct Policy<'a> {
    /// The project's folder, if a `bake.toml` marks it.
    pub root: Option<&'a Path>,
    /// Where textures belong.
    pub textures: PathBuf,
    /// How a rule is reported. `None` means that it is off.
    pub severity: &'a (dyn Fn(&Rule) -> Option<Severity> + Sync),
}

/// A fault in one datablock, as a check reports it before grouping.
#[derive(Clone)]
pub struct Fault {
    rule: &'static Rule,
    /// The text that follows the datablock's name in the message: "has no material".
    problem: String,
    help: String,
    setting: String,
    panel: String,
    path: String,
    found: String,
    wanted: String,
    instead: Option<String>,
    action: Option<Action>,
}

impl Rule {
    pub(crate) fn fault(&'static self, problem: impl Into<String>) -> Fault {
        let empty = String::new;
        Fault {
            rule: self,
            problem: problem.into(),
            help: empty(),
            setting: empty(),
            panel: empty(),
            path: empty(),
            found: empty(),
            wanted: empty(),
            instead: None,
            action: None,
        }
    }
}

impl Fault {
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// Replaces the problem's text. The closure is given the value that was found.
    pub fn worded(self, problem: impl FnOnce(&str) -> String) -> Self {
        Self { problem: problem(&self.found), ..self }
    }

    /// The setting at fault: where Blender shows it, its name there, and its path in Python.
    pub fn at(self, panel: &str, setting: &str, path: &str) -> Self {
        Self { panel: panel.into(), setting: setting.into(), path: path.into(), ..self }
    }

    pub fn at_property(self, key: &str) -> Self {
        self.at("Custom Properties", key, &format!("[\"{key}\"]"))
    }

    /// Adds the name of the material's node that has the fault.
    pub fn in_node(self, node: &str) -> Self {
        self.ending(&format!(" on its node \"{node}\""))
    }

    /// Adds words to the problem.
    pub fn ending(self, words: &str) -> Self {
        Self { problem: self.problem + words, ..self }
    }

    pub fn values(self, found: impl ToString, wanted: impl ToString) -> Self {
        Self { found: found.to_string(), wanted: wanted.to_string(), ..self }
    }

    /// Sets the fallback that the check carried on with. A draft accepts any fault that has one.
    pub fn instead(self, instead: impl Into<String>) -> Self {
        Self { instead: Some(instead.into()), ..self }
    }

    pub fn fix(self, action: impl Into<Option<Action>>) -> Self {
        Self { action: action.into(), ..self }
    }

    /// The finding for a fault that stops a file from being read at all.
    pub fn of_file(self, file: &Path) -> Finding {
        let subject = Subject { kind: Kind::File, name: paths::file_name(file), library: None };
        self.about(subject, Severity::Error, file)
    }

    /// The finding for a fault that comes with no facts, and so with no judge.
    pub fn about(self, subject: Subject, level: Severity, source: &Path) -> Finding {
        Grouped { fault: self, subjects: vec![subject], fixes: Vec::new() }.finding(level, source)
    }
}

struct Grouped {
    fault: Fault,
    subjects: Vec<Subject>,
    fixes: Vec<Fix>,
}

impl Grouped {
    fn finding(mut self, level: Severity, source: &Path) -> Finding {
        self.subjects.sort();
        let Fault { rule, problem, .. } = &self.fault;
        let first = &self.subjects[0];
        let [one, many] = match problem.split(' ').next() {
            Some("is") => ["So is", "So are"],
            Some("cannot") => ["Nor can"; 2],
            _ => ["So does", "So do"],
        };
        let others = match &self.subjects[1..] {
            [] => String::new(),
            [second] => format!(" {one} \"{}\".", second.name),
            [second, rest @ ..] => format!(" {many} \"{}\" and {} more.", second.name, rest.len()),
        };
        let stop = if problem.ends_with(['?', '.']) || problem.contains('\n') { "" } else { "." };
        Finding {
            code: rule.code.into(),
            level,
            file: first.library.as_deref().unwrap_or(source).to_owned(),
            datablock: first.name.clone(),
            message: format!("{} \"{}\" {problem}{stop}{others}", first.kind.noun(), first.name),
            datablocks: self.subjects,
            setting: self.fault.setting,
            panel: self.fault.panel,
            path: self.fault.path,
            found: self.fault.found,
            wanted: self.fault.wanted,
            help: self.fault.help,
            instead: self.fault.instead.filter(|_| level == Severity::Warning),
            fixes: self.fixes,
        }
    }
}

pub struct Judge<'a> {
    pub facts: &'a Facts,
    pub policy: Policy<'a>,
    pub draft: bool,
    /// The scene's .blend, which need not exist yet.
    pub source: &'a Path,
    /// Every file on which the result depends, including ones that are missing.
    pub inputs: Inputs,
    /// The labels of a newer Blender's settings that were ignored.
    pub unknown_settings: BTreeSet<String>,
    groups: Vec<Grouped>,
    /// The index into `groups`, by rule code, problem, and the datablock's kind and library.
    alike: HashMap<(&'static str, String, Kind, Option<PathBuf>), usize>,
    seen: HashSet<(usize, String)>,
}

impl<'a> Judge<'a> {
    pub fn new(facts: &'a Facts, source: &'a Path, policy: Policy<'a>, draft: bool) -> Self {
        Self {
            facts,
            policy,
            draft,
            source,
            inputs: Inputs::default(),
            unknown_settings: BTreeSet::new(),
            groups: Vec::new(),
            alike: HashMap::new(),
            seen: HashSet::new(),
        }
    }

    /// The path of the .blend for `library`, or of the scene's own file for `None`.
    pub fn file_of(&self, library: Option<usize>) -> PathBuf {
        let resolve = |at: usize| {
            paths::resolve(&self.facts.libraries[at].path, paths::folder_of(self.source))
        };
        library.map_or_else(|| self.source.to_owned(), resolve)
    }

    pub fn subject(&self, kind: Kind, block: &Block) -> Subject {
        let library = block.library.map(|at| self.file_of(Some(at)));
        Subject { kind, name: block.name.clone(), library }
    }

    pub fn report(&mut self, kind: Kind, block: &Block, fault: Fault) {
        self.report_on(self.subject(kind, block), fault);
    }

    pub fn report_object(&mut self, object: usize, fault: Fault) {
        self.report(Kind::Object, &self.facts.objects[object].block, fault);
    }

    pub fn report_scene(&mut self, fault: Fault) {
        self.report(Kind::Scene, &self.facts.scene.block, fault);
    }

    pub fn report_on(&mut self, subject: Subject, mut fault: Fault) {
        let action = fault.action.take();
        let key = (fault.rule.code, fault.problem.clone(), subject.kind, subject.library.clone());
        let at = *self.alike.entry(key).or_insert_with(|| {
            self.groups.push(Grouped { fault, subjects: Vec::new(), fixes: Vec::new() });
            self.groups.len() - 1
        });
        if self.seen.insert((at, subject.name.clone())) {
            let group = &mut self.groups[at];
            group.fixes.extend(action.map(|action| Fix { subject: subject.clone(), action }));
            group.subjects.push(subject);
        }
    }

    /// Whether even a draft is refused.
    pub fn has_fatal_fault(&self) -> bool {
        let fatal =
            |fault: &Fault| fault.rule.group == super::Group::Broken && fault.instead.is_none();
        self.groups.iter().any(|group| fatal(&group.fault))
    }

    /// Returns the findings, errors first and otherwise in the order of the rules, and the inputs.
    pub fn finish(self) -> (Vec<Finding>, Inputs) {
        let finding =
            |group: Grouped| {
                let Fault { rule, instead, .. } = &group.fault;
                let waived = instead.is_some() || rule.group.severity() == Severity::Warning;
                let level = (self.policy.severity)(rule)?;
                Some(group.finding(
                    if self.draft && waived { Severity::Warning } else { level },
                    self.source,
                ))
            };
        let mut findings: Vec<_> = self.groups.into_iter().filter_map(finding).collect();
        findings.sort_by_cached_key(|each| {
            (each.level, super::all().position(|rule| rule.code == each.code), each.message.clone())
        });
        (findings, self.inputs)
    }
}
