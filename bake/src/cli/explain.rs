//! `bake explain`, and the manual's page of rules.

use anyhow::{Context, Result};
use bake::project::suggestion;
use bake::rules::{self, Group, Rule};

use super::{Exit, print};

const COLUMNS: usize = 100;

pub fn run(code: Option<&str>, markdown: bool) -> Result<Exit> {
    match code {
        Some(code) => {
            let unknown = || {
                format!(
                    "there is no rule `{code}`. {}",
                    suggestion(code, rules::all().map(|rule| rule.code))
                )
            };
            let Rule { code, group, title, page } = rules::find(code).with_context(unknown)?;
            print(wrapped(&format!(
                "{code}: {title}\n\n{page}\n\nGroup {}. {}",
                group.name(),
                group.meaning()
            )));
        }
        None if markdown => print(manual().trim_end()),
        None => {
            for group in Group::ALL {
                print(wrapped(&format!("{}: {}", group.name(), group.meaning())));
                for rule in of(group) {
                    print(format_args!("  {:24} {}", rule.code, rule.title));
                }
                print("");
            }
        }
    }
    Ok(Exit::Done)
}

fn of(group: Group) -> impl Iterator<Item = &'static Rule> {
    rules::all().filter(move |rule| rule.group == group)
}

fn manual() -> String {
    let mut text = String::from(
        "# Rules\n\n`bake explain --markdown` writes this page from the rules themselves. `bake explain CODE` shows one of them. \
         With `--draft`, a finding that has a fallback becomes a warning that says what was done instead.\n\n",
    );
    for group in Group::ALL {
        text += &format!("## Group `{}`\n\n{}\n\n", group.name(), group.meaning());
        text.extend(of(group).map(|Rule { code, title, page, .. }| {
            format!("### {code}\n\n**{title}.** {page}\n\n")
        }));
    }
    wrapped(&text)
}

fn wrapped(text: &str) -> String {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_whitespace() {
            if !line.is_empty() && line.len() + 1 + word.len() > COLUMNS {
                lines.push(std::mem::take(&mut line));
            }
            line.extend([if line.is_empty() { "" } else { " " }, word]);
        }
        lines.push(line);
    }
    lines.join("\n")
}
