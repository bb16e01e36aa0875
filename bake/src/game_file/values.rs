//! Reads TOML values by their type, and notes what is wrong with each on its line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Problem;
use schemas::text::slip_for;

/// The longest name of a weapon, a component or a field. Blender allows a property 63 letters.
const MOST_LETTERS: usize = 24;

pub struct Reader<'a> {
    text: &'a str,
    pub problems: Vec<Problem>,
}

/// A key and its value.
#[derive(Clone)]
pub struct Entry<'a> {
    pub name: &'a str,
    /// With those of the tables that it is in.
    pub key: String,
    pub value: &'a Spanned<DeValue<'a>>,
    /// Of its name in the text.
    offset: usize,
}

/// In the file's order.
pub fn entries_of<'a>(prefix: &str, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
    let entries = table.iter().map(|(name, value)| Entry {
        name: name.get_ref(),
        key: format!("{prefix}{}", name.get_ref()),
        value,
        offset: name.span().start,
    });
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|entry| entry.offset);
    entries
}

impl Entry<'_> {
    /// An integer too.
    pub fn as_number(&self) -> Option<f64> {
        match self.value.get_ref() {
            DeValue::Integer(it) => {
                i64::from_str_radix(it.as_str(), it.radix()).ok().map(|it| it as f64)
            }
            DeValue::Float(it) => it.as_str().parse().ok(),
            _ => None,
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, problems: Vec::new() }
    }

    /// It is empty if the text is not TOML.
    pub fn document(&mut self) -> DeTable<'a> {
        DeTable::parse(self.text).map(Spanned::into_inner).unwrap_or_else(|error| {
            let line = error.span().map(|span| self.line_at(span.start));
            let typed = line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default();
            let help = match typed {
                _ if typed.contains(['“', '”', '‘', '’']) => {
                    "Use straight quotes, and not curly ones."
                }
                _ if typed.contains('\\') => "Write a path with /, since \\ starts an escape.",
                _ => "Write each line as key = value, with text in \"quotes\" and decimals as 4.5.",
            };
            let what = format!("it is not TOML: {}", error.message());
            self.problems.push(Problem { line, key: String::new(), what, help: help.into() });
            DeTable::default()
        })
    }

    fn line_at(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
    }

    pub fn line_of(&self, entry: &Entry<'_>) -> usize {
        self.line_at(entry.offset)
    }

    pub fn note(&mut self, entry: &Entry<'_>, what: impl Into<String>, help: impl Into<String>) {
        let line = Some(self.line_of(entry));
        self.problems.push(Problem {
            line,
            key: entry.key.clone(),
            what: what.into(),
            help: help.into(),
        });
    }

    pub fn note_unknown<'k>(
        &mut self,
        entry: &Entry<'_>,
        known: impl IntoIterator<Item = &'k str>,
    ) {
        let known = Vec::from_iter(known);
        let typed = entry.name.chars().take(64).collect::<String>();
        let begun =
            known.iter().copied().find(|key| key.starts_with(&typed) || typed.starts_with(key));
        let hint = slip_for(&typed, known.iter().copied()).or(begun);
        let hint = hint.map(|meant| format!(". Did you mean {meant}?")).unwrap_or_default();
        let what = format!("there is no key {:.80}{hint}", entry.key);
        self.note(entry, what, format!("Use one of: {}.", known.join(", ")));
    }

    /// Notes that a value is not what is `wanted`.
    pub fn refuse<T>(&mut self, entry: &Entry<'_>, wanted: &str) -> Option<T> {
        let typed = match entry.value.get_ref() {
            DeValue::Table(_) => "a table",
            _ => self.text.get(entry.value.span()).unwrap_or_default(),
        };
        let what = format!("{} is {typed:.60}, and it must be {wanted}", entry.key);
        self.note(entry, what, format!("Make it {wanted}, or leave it out."));
        None
    }

    pub fn table<'e>(&mut self, entry: &Entry<'e>) -> Vec<Entry<'e>> {
        match entry.value.get_ref() {
            DeValue::Table(table) => entries_of(&format!("{}.", entry.key), table),
            _ => {
                self.refuse(entry, &format!("a table, written [{}]", entry.key)).unwrap_or_default()
            }
        }
    }

    pub fn flag(&mut self, entry: &Entry<'_>) -> Option<bool> {
        entry.value.get_ref().as_bool().or_else(|| self.refuse(entry, "true or false"))
    }

    pub fn text(&mut self, entry: &Entry<'_>, most_bytes: usize) -> Option<String> {
        let text = entry.value.get_ref().as_str().map(str::trim);
        let fits = |text: &&str| {
            (1..=most_bytes).contains(&text.len()) && !text.contains(char::is_control)
        };
        let wanted = format!("one line of text in quotes, of 1 to {most_bytes} bytes");
        text.filter(fits).map(str::to_owned).or_else(|| self.refuse(entry, &wanted))
    }

    /// A list of at least one.
    pub fn texts(&mut self, entry: &Entry<'_>) -> Option<Vec<String>> {
        let items = entry.value.get_ref().as_array().filter(|items| !items.is_empty());
        let texts = items
            .and_then(|it| it.iter().map(|it| Some(it.get_ref().as_str()?.to_owned())).collect());
        texts
            .or_else(|| self.refuse(entry, "a list of names in quotes, such as [\"one\", \"two\"]"))
    }

    /// Whether the key itself will do as the name of something.
    pub fn is_name(&mut self, entry: &Entry<'_>) -> bool {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        let fits =
            (1..=MOST_LETTERS).contains(&entry.name.len()) && entry.name.chars().all(is_plain);
        if !fits {
            let help =
                format!("Name it with 1 to {MOST_LETTERS} letters from a to z, digits, _ and -.");
            self.note(entry, format!("\"{:.60}\" will not do as a name", entry.name), help);
        }
        fits
    }
}
