//! The shapes that results take.

use std::io::Write;

use anyhow::Result;
use comfy_table::{CellAlignment, Row, Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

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

/// On standard error, and only if that is a terminal.
pub fn progress(steps: u64, unit: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left").expect("the template is valid");
    ProgressBar::new(steps).with_style(style).with_message(unit)
}
