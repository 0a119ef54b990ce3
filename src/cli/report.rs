//! The shapes that results take.

use std::io::Write;

use anyhow::Result;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Row, Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use terminal_size::{Width, terminal_size_of};

/// The width of wrapped text when standard output is not a terminal.
const PIPED_WIDTH: u16 = 80;

pub fn json(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string_pretty(value)?)?)
}

/// The columns from `first_number` on are set to the right.
pub fn table(
    out: &mut impl Write,
    header: &[&str],
    first_number: usize,
    rows: impl IntoIterator<Item = impl Into<Row>>,
) -> Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < first_number { CellAlignment::Left } else { CellAlignment::Right });
    }
    Ok(writeln!(out, "{}", table.trim_fmt())?)
}

/// Names on the left, and beside each a text that is wrapped to the width of the terminal.
pub fn glossary(out: &mut impl Write, entries: impl IntoIterator<Item = [String; 2]>) -> Result<()> {
    let width = terminal_size_of(std::io::stdout()).map_or(PIPED_WIDTH, |(Width(width), _)| width);
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(entries);
    table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    if let Some(names) = table.column_mut(0) {
        names.set_padding((0, 1)).set_constraint(ColumnConstraint::ContentWidth);
    }
    Ok(writeln!(out, "{}", table.trim_fmt())?)
}

/// On standard error, and only if that is a terminal.
pub fn progress(steps: u64, unit: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left").expect("the template is valid");
    ProgressBar::new(steps).with_style(style).with_message(unit)
}
