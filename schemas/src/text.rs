//! Users' text: reading their files, suggesting fixes for typos, and printing it safely.

use std::path::Path;
use std::{fs, io};

/// Reads a text file as any editor may have saved it: UTF-8 or UTF-16, with or without a BOM.
pub fn read(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8_lossy(&bytes).into_owned(),
    };
    Ok(cleaned(&text))
}

/// With no BOM, plain spaces, and one kind of line end.
#[doc(hidden)]
pub fn cleaned(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The known word that `typed` is most likely a typo of, if any is close enough.
#[doc(hidden)]
pub fn slip_for<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.trim().to_lowercase();
    let distance = |word: &&str| strsim::damerau_levenshtein(&typed, &word.to_lowercase());
    let most = (typed.chars().count() / 3).clamp(1, 3);
    known.into_iter().min_by_key(distance).filter(|word| distance(word) <= most)
}

/// Escapes `text` so that it holds no terminal control sequence and no command for a CI runner,
/// which reads commands from the start of a line, or after `##[` anywhere in one.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    if text.trim_start().starts_with("::") {
        shown.push_str("| ");
    }
    for letter in text.chars() {
        let reorders = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match letter {
            '\n' => shown.push_str("\n  | "),
            '[' if shown.ends_with("##") => shown.push_str(" ["),
            _ if letter.is_control() || reorders => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_text_starts_no_command_and_holds_no_escape() {
        assert_eq!(printable("a\n::error::b"), "a\n  | ::error::b");
        assert_eq!(printable(" ::warning::b"), "|  ::warning::b");
        assert_eq!(printable("a ##[error]b"), "a ## [error]b");
        assert_eq!(printable("\u{1b}[2J\r\u{9b}é"), "\\u{1b}[2J\\r\\u{9b}é");
    }

    #[test]
    fn only_a_near_word_is_suggested() {
        assert_eq!(slip_for("Entred", ["left", "entered"]), Some("entered"));
        assert_eq!(slip_for("lift", ["entered", "timer"]), None);
    }
}
