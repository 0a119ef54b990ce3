//! A captured buffer: a few of its elements, with the fields that its shader declares.

use egui::{Grid, Label, RichText, Ui};
use serde_json::Value;

use super::{show_callout, show_stepper};
use crate::analysis::contents::{BoundRange, BufferContents};
use crate::analysis::log::ResourceAccess;
use crate::viewer::panels::style;

/// Further elements are shown only while they fit in this many lines.
const MAX_LINES: usize = 12;
/// A longer array is cut short.
const MAX_ARRAY_ITEMS: usize = 16;

#[derive(Default)]
pub struct BufferView {
    /// Which of the ranges that the pass binds is shown.
    range: usize,
    /// The index in that range of the first element that is shown.
    first: usize,
}

/// A row of the table.
struct Line {
    name: String,
    value: String,
}

impl BufferView {
    /// `accesses` are those of the selected pass to this buffer.
    pub fn show(&mut self, ui: &mut Ui, contents: &BufferContents, accesses: &[&ResourceAccess]) {
        let is_accessed = |range: &&BoundRange| {
            let mut accessed = accesses.iter().map(|access| &access.region.range);
            accessed.any(|bytes| bytes.start < range.bytes.end as u64 && (range.bytes.start as u64) < bytes.end)
        };
        let ranges: Vec<&BoundRange> = contents.ranges.iter().filter(is_accessed).collect();
        let Some(last_range) = ranges.len().checked_sub(1) else {
            ui.weak("No shader has given these bytes a type.");
            return;
        };
        self.range = self.range.min(last_range);
        let range = ranges[self.range];
        let last_element = range.count().saturating_sub(1);
        self.first = self.first.min(last_element);

        ui.horizontal(|ui| {
            if last_range > 0 {
                ui.weak("range");
                show_stepper(ui, &mut self.range, 0..=last_range);
            }
            if last_element > 0 {
                ui.weak("from");
                show_stepper(ui, &mut self.first, 0..=last_element);
            }
            ui.add(Label::new(format!("{} × {}", range.count(), range.elements.name())).truncate());
        });
        let lines = lines_of(contents.elements_of(range, self.first), self.first, last_element > 0);
        show_callout(ui, style::PLOT_FILL, |ui| {
            Grid::new("elements").num_columns(2).min_col_width(0.0).min_row_height(0.0).show(ui, |ui| {
                for Line { name, value } in lines {
                    ui.label(RichText::new(name).font(style::NUMBER_FONT).weak());
                    ui.add(Label::new(RichText::new(value).font(style::NUMBER_FONT)).wrap());
                    ui.end_row();
                }
            });
        });
    }
}

/// A line for each element, or for each field if the elements are structs. The first element is shown whole.
fn lines_of(elements: impl Iterator<Item = Value>, first_index: usize, is_array: bool) -> Vec<Line> {
    let mut lines = Vec::new();
    for (index, element) in (first_index..).zip(elements) {
        let subscript = if is_array { format!("[{index}]") } else { String::new() };
        let element_lines: Vec<Line> = match &element {
            Value::Object(fields) => {
                let dot = if is_array { "." } else { "" };
                let line = |(name, value)| Line { name: format!("{subscript}{dot}{name}"), value: format_value(value) };
                fields.iter().map(line).collect()
            }
            plain => vec![Line { name: subscript, value: format_value(plain) }],
        };
        if !lines.is_empty() && lines.len() + element_lines.len() > MAX_LINES {
            break;
        }
        lines.extend(element_lines);
    }
    lines
}

fn format_value(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => format_number(number.as_f64().unwrap_or_default()),
        // JSON has no infinity and no NaN, so those come as words.
        Value::String(word) => word.clone(),
        Value::Array(items) => {
            let mut parts: Vec<String> = items.iter().take(MAX_ARRAY_ITEMS).map(format_value).collect();
            if items.len() > MAX_ARRAY_ITEMS {
                parts.push(format!("and {} more", items.len() - MAX_ARRAY_ITEMS));
            }
            format!("({})", parts.join(", "))
        }
        Value::Object(fields) => {
            let parts = fields.iter().map(|(name, value)| format!("{name}: {}", format_value(value)));
            format!("{{{}}}", Vec::from_iter(parts).join(", "))
        }
        other => other.to_string(),
    }
}

/// A number to five significant digits, with an exponent only if it is very large or small.
pub fn format_number(value: f64) -> String {
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs());
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_endless_run_of_structs_is_listed_by_field_until_the_lines_are_full() {
        let sprite = json!({"position": [0.1f32, -2e-7, 1e30], "age": "NaN", "seed": 4000000000u32, "a": 0, "b": 0});
        let lines = lines_of(std::iter::repeat(sprite), 7, true);
        let texts: Vec<String> = lines.iter().map(|line| format!("{} {}", line.name, line.value)).collect();
        assert_eq!(texts[..3], ["[7].position (0.1, -2e-7, 1e30)", "[7].age NaN", "[7].seed 4000000000"]);
        assert_eq!(texts.len(), 10);
    }
}
