//! The forms in which the commands report: an outcome, JSON, tables and progress bars.

use std::io::Write;

use anyhow::Result;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Row, Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use terminal_size::{Width, terminal_size_of};

/// The width of wrapped text when standard output is not a terminal.
const PIPED_WIDTH: u16 = 80;

/// Whether a command that ran to its end found something wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Clean,
    Findings,
}

pub(super) fn json(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string_pretty(value)?)?)
}

/// Prints a table. Its first `text_columns` columns are aligned to the left, and the rest, for numbers, to the right.
pub(super) fn table(
    out: &mut impl Write,
    header: &[&str],
    text_columns: usize,
    rows: impl IntoIterator<Item = impl Into<Row>>,
) -> Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < text_columns { CellAlignment::Left } else { CellAlignment::Right });
    }
    Ok(writeln!(out, "{}", table.trim_fmt())?)
}

/// Prints names on the left, and beside each a text that is wrapped to the width of the terminal.
pub(super) fn glossary(out: &mut impl Write, entries: impl IntoIterator<Item = [String; 2]>) -> Result<()> {
    let width = terminal_size_of(std::io::stdout()).map_or(PIPED_WIDTH, |(Width(width), _)| width);
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(entries);
    table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    if let Some(names) = table.column_mut(0) {
        names.set_padding((0, 1)).set_constraint(ColumnConstraint::ContentWidth);
    }
    Ok(writeln!(out, "{}", table.trim_fmt())?)
}

/// A progress bar on standard error. It is drawn only if that is a terminal.
pub(super) fn progress(steps: u64, unit: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left").expect("the template is valid");
    ProgressBar::new(steps).with_style(style).with_message(unit)
}
