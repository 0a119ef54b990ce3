//! What the user is told: all printed text, and errors in how the program was called, which end it with status 2.

use std::fmt;
use std::io::{self, ErrorKind, Write};

/// Standard output or standard error, for text. All that the program prints passes through here.
///
/// Paths and names come from files that others wrote, so control characters are escaped before a terminal can obey
/// them. A closed pipe is no error: the command runs to its end, and its exit status is the same as with a reader.
pub(crate) struct Console<W>(pub W);

impl<W: Write> Write for Console<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = escape_controls(&String::from_utf8_lossy(bytes));
        ignore_closed_pipe(self.0.write_all(text.as_bytes()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignore_closed_pipe(self.0.flush())
    }
}

/// Escapes control characters, and the characters that reorder bidirectional text. Line feeds and tabs stay.
/// The escapes are JSON's, so a JSON report still parses to the same strings.
fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders_text || (character.is_control() && !matches!(character, '\n' | '\t')) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Takes a write to a pipe whose reader has gone for a success.
pub(crate) fn ignore_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Prints one line on standard error. If that cannot be written, the work goes on.
pub(crate) fn remark(line: impl fmt::Display) {
    let _ = writeln!(Console(io::stderr().lock()), "{line}");
}

/// A mistake in what the user asked for, as against a failure in doing it. It holds the message.
#[derive(Debug)]
pub struct UsageError(pub String);

impl UsageError {
    /// The error for a `name` that is none of the `known` names of this `kind`. The message lists the nearest.
    pub(crate) fn unknown(kind: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        const MAX_SUGGESTIONS: usize = 4;
        // The first measure rewards a shared part of a long name, and the second forgives a typing slip in a short one.
        let similarity =
            |known: &str| strsim::sorensen_dice(name, known) + strsim::normalized_damerau_levenshtein(name, known);
        let mut nearest: Vec<String> = known.into_iter().map(|known| known.as_ref().into()).collect();
        nearest.sort_by(|a, b| similarity(b).total_cmp(&similarity(a)));
        nearest.truncate(MAX_SUGGESTIONS);

        let mut message = format!("there is no {kind} `{name}`");
        if !nearest.is_empty() {
            message += &format!("; the nearest are {}", nearest.join(", "));
        }
        Self(message)
    }
}

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}
