//! The inspector's widget for each type of value.

use egui::{DragValue, Id, TextEdit, Ui};

use crate::scene::{Color, Value};

/// Shows the widget that suits `value`. Returns the new value in a frame in which the user changes it.
pub fn edit_value(ui: &mut Ui, id: Id, value: &Value) -> Option<Value> {
    let value = value.without_some();
    if let Some(scalar) = Scalar::of(value) {
        return scalar.edit(ui);
    }
    if let Value::Tuple(parts) = value
        && let Some(scalars) = parts.iter().map(Scalar::of).collect::<Option<Vec<_>>>()
    {
        return edit_tuple(ui, parts, scalars);
    }
    edit_as_ron(ui, id, value)
}

/// A value that has a widget of its own.
enum Scalar {
    Bool(bool),
    Integer(i64),
    Real(f64),
    Color(Color),
}

impl Scalar {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(is_on) => Some(Self::Bool(*is_on)),
            Value::Integer(number) => Some(Self::Integer(*number)),
            Value::Real(number) => Some(Self::Real(*number)),
            Value::Text(text) => Color::try_from(text.clone()).ok().map(Self::Color),
            _ => None,
        }
    }

    fn edit(self, ui: &mut Ui) -> Option<Value> {
        match self {
            Self::Bool(mut is_on) => {
                let response = ui.checkbox(&mut is_on, "");
                response.changed().then_some(Value::Bool(is_on))
            }
            Self::Integer(mut number) => {
                let response = ui.add(DragValue::new(&mut number).speed(0.1));
                response.changed().then_some(Value::Integer(number))
            }
            Self::Real(mut number) => {
                // Scenes span millimetres to orbit, so a drag changes a number in proportion to its size.
                let magnitude = if number == 0.0 { 1.0 } else { number.abs().max(0.02) };
                let response = ui.add(DragValue::new(&mut number).speed(0.005 * magnitude).update_while_editing(false));
                response.changed().then_some(Value::Real(number))
            }
            Self::Color(color) => {
                let [_, mut rgb @ ..] = color.0.to_be_bytes();
                let response = ui.color_edit_button_srgb(&mut rgb);
                let [red, green, blue] = rgb;
                let color = Color(u32::from_be_bytes([0, red, green, blue]));
                response.changed().then(|| Value::Text(color.into()))
            }
        }
    }
}

/// Shows a widget for each part of a tuple, side by side.
fn edit_tuple(ui: &mut Ui, parts: &[Value], scalars: Vec<Scalar>) -> Option<Value> {
    let mut edited = None;
    for (index, scalar) in scalars.into_iter().enumerate() {
        if let Some(part) = scalar.edit(ui) {
            let mut parts = parts.to_vec();
            parts[index] = part;
            edited = Some(Value::Tuple(parts));
        }
    }
    edited
}

/// Shows the value as RON in a text box. What is typed counts when the box loses the focus.
fn edit_as_ron(ui: &mut Ui, id: Id, value: &Value) -> Option<Value> {
    let current = value.to_string();
    // egui keeps the draft from one frame to the next, for as long as the box has the focus.
    let mut draft = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| current.clone());
    let response = ui.add(TextEdit::singleline(&mut draft).id(id).desired_width(150.0));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft.clone()));
    }
    let is_changed = response.lost_focus() && draft != current;
    is_changed.then_some(Value::Ron(draft))
}
