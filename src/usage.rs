//! What the user is told: remarks, and errors in how the program was called, which end it with status 2.

use std::fmt;
use std::io::Write;

/// One line on standard error. If nobody reads that any more, the work goes on.
pub fn remark(line: impl fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

#[derive(Debug)]
pub struct UsageError(pub String);

impl UsageError {
    /// `name` is none of the `known` names of this `kind`. The message lists the nearest.
    pub fn unknown(kind: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut known: Vec<String> = known.into_iter().map(|known| known.as_ref().into()).collect();
        let likeness =
            |known: &str| strsim::sorensen_dice(name, known) + strsim::normalized_damerau_levenshtein(name, known);
        known.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        known.truncate(4);
        let hint = if known.is_empty() { String::new() } else { format!("; the nearest are {}", known.join(", ")) };
        Self(format!("there is no {kind} `{name}`{hint}"))
    }
}

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}
