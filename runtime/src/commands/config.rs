//! The server's configuration file. Each key is one of its flags, with `_` for `-`, so the two have
//! one definition and the same checks.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use toml::Value;

/// What is said about one run, and not about a server.
const NO_KEYS: [&str; 4] = ["config", "command", "help", "version"];

/// The flags that a file stands for, but for those that were `given`.
pub fn flags(path: &Path, command: &Command, given: &ArgMatches) -> Result<Vec<OsString>> {
    let read = || {
        let mut flags = Vec::new();
        for (key, value) in parse(&schemas::text::read(path)?)? {
            let argument = argument_for(command, &key, &value)?;
            let own = flags_for(argument, &value, path).with_context(|| format!("`{key}`"))?;
            let line = std::iter::once(OsString::new()).chain(own.clone());
            if let Err(error) = command.clone().try_get_matches_from(line) {
                bail!("`{key}`: {}", complaint(&error));
            }
            if given.value_source(argument.get_id().as_str()) != Some(ValueSource::CommandLine) {
                flags.extend(own);
            }
        }
        Ok(flags)
    };
    read().with_context(|| path.display().to_string())
}

/// Its error does not quote the line, which may hold the password.
fn parse(text: &str) -> Result<toml::Table> {
    text.parse().map_err(|error: toml::de::Error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
        let line = 1 + before.iter().filter(|byte| **byte == b'\n').count();
        anyhow!("line {line}: {}", error.message())
    })
}

/// From the file's own folder, wherever the server is started. No shell has seen a `~` in it.
fn path_in(file: &Path, text: &str) -> PathBuf {
    match text.strip_prefix("~/").zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => file.with_file_name("").join(text),
    }
}

fn argument_for<'a>(command: &'a Command, key: &str, value: &Value) -> Result<&'a Arg> {
    let key_of = |argument: &Arg| argument.get_long().unwrap_or_default().replace('-', "_");
    let arguments = || command.get_arguments().filter(|it| !NO_KEYS.contains(&key_of(it).as_str()));
    if let Some(argument) = arguments().find(|argument| key_of(argument) == key) {
        return Ok(argument);
    } else if value.is_table() {
        bail!("the file has no sections. Remove the line [{key}]");
    }
    let keys = Vec::from_iter(arguments().map(key_of));
    Err(match schemas::text::slip_for(key, keys.iter().map(String::as_str)) {
        Some(meant) => anyhow!("there is no key `{key}`. Did you mean `{meant}`?"),
        None => anyhow!("there is no key `{key}`. The keys are: {}", keys.join(", ")),
    })
}

fn flags_for(argument: &Arg, value: &Value, file: &Path) -> Result<Vec<OsString>> {
    let is_list = matches!(argument.get_action(), ArgAction::Append);
    let names = argument.get_value_names().unwrap_or_default();
    let is_path = names.iter().any(|name| ["DIR", "FILE"].contains(&name.as_str()));
    let is_text = names.iter().any(|name| name == "TEXT");
    let flag = |value: &Value| {
        let mut flag = OsString::from(format!("--{}=", argument.get_long().unwrap_or_default()));
        match value {
            Value::String(text) if is_path => flag.push(path_in(file, text)),
            Value::String(text) => flag.push(text),
            // As a number, 1.50 would lose its last digit.
            _ if is_text => bail!("it must be in quotes"),
            Value::Integer(number) => flag.push(number.to_string()),
            Value::Float(number) => flag.push(number.to_string()),
            _ => bail!("it must be one number, or text in quotes"),
        }
        Ok(flag)
    };
    match value {
        Value::Array(items) if is_list => items.iter().map(flag).collect(),
        _ if is_list => bail!("it must be a list, such as [\"yard\", \"docks\"]"),
        _ => Ok(vec![flag(value)?]),
    }
}

/// What clap has against a value, without its advice on flags.
fn complaint(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text.lines().take_while(|line| !line.is_empty()).map(str::trim);
    Vec::from_iter(lines).join(" ").trim_start_matches("error: ").to_owned()
}
