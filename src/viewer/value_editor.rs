//! Widgets for a value, chosen by how RON spells it.

use egui::{DragValue, Id, TextEdit, Ui};

use crate::scene::Color;

enum Scalar {
    Switch(bool),
    Whole(i64),
    Real(f64),
    Color([u8; 3]),
}

/// Returns the new value, once it has been changed.
pub fn edit_value(ui: &mut Ui, id: Id, value: &str) -> Option<String> {
    let tuple = value.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let mut parts: Vec<String> = tuple.unwrap_or(value).split(", ").map(String::from).collect();
    let Some(scalars) = parts.iter().map(|part| Scalar::parse(part)).collect::<Option<Vec<_>>>() else {
        return edit_text(ui, id, value);
    };
    let edits: Vec<_> = scalars.into_iter().map(|scalar| scalar.edit(ui)).collect();
    let (index, edit) = edits.into_iter().enumerate().find_map(|(index, edit)| Some((index, edit?)))?;
    parts[index] = edit;
    Some(if tuple.is_some() { format!("({})", parts.join(", ")) } else { parts.concat() })
}

impl Scalar {
    fn parse(text: &str) -> Option<Self> {
        let color = Color::try_from(text.trim_matches('"').to_string()).ok().map(|Color(bits)| bits.to_be_bytes());
        let color = color.map(|[_, red, green, blue]| Self::Color([red, green, blue]));
        color
            .or(text.parse().ok().map(Self::Switch))
            .or(text.parse().ok().map(Self::Whole))
            .or(text.parse().ok().map(Self::Real))
    }

    fn edit(self, ui: &mut Ui) -> Option<String> {
        match self {
            Self::Switch(mut is_on) => ui.checkbox(&mut is_on, "").changed().then(|| is_on.to_string()),
            Self::Whole(mut number) => {
                ui.add(DragValue::new(&mut number).speed(0.1)).changed().then(|| number.to_string())
            }
            Self::Real(mut number) => {
                // The scene spans millimetres to orbit, so a drag goes by the number's own size.
                let speed = 0.005 * if number == 0.0 { 1.0 } else { number.abs().max(0.02) };
                ui.add(DragValue::new(&mut number).speed(speed).update_while_editing(false))
                    .changed()
                    .then(|| format!("{number:?}"))
            }
            Self::Color(mut rgb) => {
                let is_changed = ui.color_edit_button_srgb(&mut rgb).changed();
                is_changed.then(|| format!("\"#{:02x}{:02x}{:02x}\"", rgb[0], rgb[1], rgb[2]))
            }
        }
    }
}

/// What is typed counts when the box is left.
fn edit_text(ui: &mut Ui, id: Id, value: &str) -> Option<String> {
    let mut draft = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| value.to_string());
    let response = ui.add(TextEdit::singleline(&mut draft).id(id).desired_width(150.0));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft.clone()));
    }
    (response.lost_focus() && draft != value).then_some(draft)
}
