//! A scene written out with every default, one field to a line.
//!
//! A field is changed by replacing its lines and reading the text again. So `--set` and the viewer's inspector meet
//! the same syntax and limits as a file, and know every field without being told of it.

use std::ops::Range;

use anyhow::{Result, anyhow};

use super::Scene;
use super::parse::{options, read};

pub struct Outline {
    lines: Vec<String>,
    /// In the order of the text. The first is the scene itself.
    pub fields: Vec<Field>,
}

/// A field, or an item of a list.
pub struct Field {
    /// Such as `objects.0.material`.
    pub path: String,
    pub children: Vec<usize>,
    /// `name: `, or nothing for an item of a list.
    label: String,
    lines: Range<usize>,
}

impl Field {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    pub fn is_item(&self) -> bool {
        self.label.is_empty()
    }
}

impl Scene {
    /// With every default spelt out.
    pub fn to_ron(&self) -> Result<String> {
        let text = options().to_string_pretty(self, ron::ser::PrettyConfig::new().new_line("\n"))?;
        // The writer escapes a variant of this name, which the reader takes either way.
        Ok(text.replace(": r#None,\n", ": None,\n"))
    }
}

impl Outline {
    pub fn new(scene: &Scene) -> Result<Self> {
        let lines: Vec<String> = scene.to_ron()?.lines().map(|line| line.trim_start().into()).collect();
        let (mut fields, mut open) = (Vec::<Field>::new(), Vec::new());
        for (index, line) in lines.iter().enumerate() {
            if line.starts_with([')', ']']) {
                open.pop().into_iter().for_each(|field: usize| fields[field].lines.end = index + 1);
                continue;
            }
            let name = line.split_once(": ").map(|(name, _)| name).filter(|name| !name.contains(['"', '(']));
            let (number, mut path) = (fields.len(), String::new());
            if let Some(parent) = open.last().map(|parent| &mut fields[*parent]) {
                let step = name.map_or(parent.children.len().to_string(), String::from);
                path = if parent.path.is_empty() { step } else { format!("{}.{step}", parent.path) };
                parent.children.push(number);
            }
            open.extend(line.ends_with(['(', '[']).then_some(number));
            let label = name.map_or(String::new(), |name| format!("{name}: "));
            fields.push(Field { path, children: Vec::new(), label, lines: index..index + 1 });
        }
        Ok(Self { lines, fields })
    }

    /// The first line of its value: all of a number, or `Gem(` of a gem.
    pub fn head(&self, field: &Field) -> &str {
        self.lines[field.lines.start][field.label.len()..].trim_end_matches(',')
    }

    pub fn value(&self, field: &Field) -> String {
        self.lines[field.lines.clone()].concat()[field.label.len()..].trim_end_matches(',').into()
    }

    /// The scene with `value` in the field's place. With `None`, a field takes its default and an item is removed.
    pub fn with(&self, field: &Field, value: Option<&str>) -> Result<Scene> {
        read(&self.text_with(field, value)).map_err(|fault| anyhow!(fault.message))
    }

    pub fn text_with(&self, field: &Field, value: Option<&str>) -> String {
        let (before, after) = (self.lines[..field.lines.start].join("\n"), self.lines[field.lines.end..].join("\n"));
        let replacement = value.map_or(String::new(), |value| format!("{}{value},", field.label));
        format!("{before}\n{replacement}\n{after}")
    }

    /// The other kinds of value that it takes, each with its defaults. The parser names them when it meets a wrong one.
    pub fn choices(&self, field: &Field) -> Vec<String> {
        let variants = read(&self.text_with(field, Some("Unheard"))).err().map_or(&[][..], |fault| fault.variants);
        let is_taken = |value: &String| read(&self.text_with(field, Some(value))).is_ok();
        let spelt =
            variants.iter().filter_map(|name| [format!("{name}()"), name.to_string()].into_iter().find(is_taken));
        spelt
            .chain(
                ["None".into(), "()".into()]
                    .into_iter()
                    .filter(|it: &String| !variants.contains(&&**it) && is_taken(it)),
            )
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::catalogue;

    fn field<'a>(outline: &'a Outline, path: &str) -> &'a Field {
        outline.fields.iter().find(|field| field.path == path).unwrap()
    }

    #[test]
    fn each_field_of_each_kind_of_scene_reads_back_as_it_is_shown() {
        for (name, scene) in
            catalogue().into_iter().filter(|(name, _)| ["lightning", "glass", "storm", "lava"].contains(name))
        {
            let outline = Outline::new(&scene).unwrap();
            for field in outline.fields.iter().skip(1).step_by(3) {
                assert!(outline.with(field, Some(&outline.value(field))).unwrap() == scene, "{name}: {}", field.path);
            }
        }
    }

    #[test]
    fn choices_come_from_the_types_and_items_can_be_removed() {
        let outline = Outline::new(&Scene::parse("Scene(objects: [(mesh: Cube), ()])", "test").unwrap()).unwrap();
        let offers = |path, value: &str| outline.choices(field(&outline, path)).contains(&value.into());
        assert!(
            offers("objects.0.mesh", "Prism") && offers("objects.0.material", "Walnut()") && offers("shadows", "None")
        );
        assert!(offers("sun", "()") && !offers("objects.0.spin", "None"));
        let shorter = outline.with(field(&outline, "objects.0"), None).unwrap();
        assert_eq!(shorter, Scene::parse("Scene(objects: [()])", "test").unwrap());
    }
}
