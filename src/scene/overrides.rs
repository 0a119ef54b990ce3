//! `--set path.to.field=VALUE`.
//!
//! The scene is written out with every default, one field to a line. The field's lines are replaced,
//! and the text is read again, so an override meets the same syntax and limits as a file.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use anyhow::Result;

use super::Scene;
use super::parse::{options, read};
use crate::usage::UsageError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    path: String,
    value: String,
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (path, value) = text.split_once('=').ok_or("expected path.to.field=VALUE")?;
        Ok(Self { path: path.trim().replace('[', ".").replace(']', ""), value: value.trim().into() })
    }
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.path, self.value)
    }
}

impl Override {
    pub fn apply(&self, scene: &Scene) -> Result<Scene> {
        let text = options().to_string_pretty(scene, ron::ser::PrettyConfig::new().indentor("\t").new_line("\n"))?;
        let mut lines: Vec<&str> = text.lines().collect();
        let fields = fields(&lines);
        let Some(field) = fields.iter().find(|field| field.path == self.path) else {
            return Err(UsageError::unknown("scene field", &self.path, fields.iter().map(|field| &field.path)).into());
        };
        // A shell eats quotes, so text may come without them.
        let is_text = lines[field.lines.start].ends_with("\",") || self.value.starts_with('#');
        let value =
            if is_text && !self.value.starts_with('"') { ron::to_string(&self.value)? } else { self.value.clone() };
        let replacement = format!("{}{value},", field.label);
        lines.splice(field.lines.clone(), [&*replacement]);
        Ok(read(&lines.join("\n")).map_err(|(message, _)| UsageError(format!("--set {self}: {message}")))?)
    }
}

struct Field<'a> {
    path: String,
    /// `name: `, or nothing for an item of a list.
    label: &'a str,
    lines: Range<usize>,
}

/// Every field and list item of a pretty-printed scene.
fn fields<'a>(lines: &[&'a str]) -> Vec<Field<'a>> {
    let mut fields: Vec<Field> = Vec::new();
    // The fields whose brackets are open, each with its count of children so far.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (index, line) in lines.iter().map(|line| line.trim_start()).enumerate().skip(1) {
        if line.starts_with([')', ']']) {
            open.pop().into_iter().for_each(|(field, _)| fields[field].lines.end = index + 1);
            continue;
        }
        let name = line.split_once(": ").map(|(name, _)| name).filter(|name| !name.contains(['"', '(']));
        let path = match open.last_mut() {
            Some((parent, children)) => {
                *children += 1;
                format!("{}.{}", fields[*parent].path, name.map_or((*children - 1).to_string(), String::from))
            }
            None => name.unwrap_or_default().into(),
        };
        open.extend(line.ends_with(['(', '[']).then_some((fields.len(), 0)));
        fields.push(Field { path, label: &line[..name.map_or(0, |name| name.len() + 2)], lines: index..index + 1 });
    }
    fields
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::BUILT_IN;

    fn set(source: &str, assignment: &str) -> Result<Scene> {
        assignment.parse::<Override>().unwrap().apply(&Scene::parse(source, "test")?)
    }

    #[test]
    fn an_override_equals_the_same_value_in_the_file() {
        let cases = [
            ("camera.position=(1, 2, 3)", "camera: (position: (1, 2, 3)), objects: [(), ()]"),
            ("picture.tone_map=Agx", "picture: (tone_map: Agx), objects: [(), ()]"),
            ("objects[1].material.abbe=None", "objects: [(), (material: Gem(abbe: None))]"),
            ("objects.0.material.tint=#ff0000", "objects: [(material: Gem(tint: \"#ff0000\")), ()]"),
            ("objects.0.material.abbe=30", "objects: [(material: Gem(abbe: 30)), ()]"),
            ("objects.0.material.preset=sapphire", "objects: [(material: Gem(preset: \"sapphire\")), ()]"),
            ("objects.0=(mesh: Cube)", "objects: [(mesh: Cube), ()]"),
            ("about=a: (b", "about: \"a: (b\", objects: [(), ()]"),
        ];
        for (assignment, expected) in cases {
            let expected = Scene::parse(&format!("Scene({expected})"), "expected").unwrap();
            assert_eq!(set("Scene(objects: [(), ()])", assignment).unwrap(), expected);
        }
    }

    #[test]
    fn the_rest_of_a_scene_is_untouched() {
        for (name, source) in BUILT_IN {
            assert_eq!(set(source, "version=1").unwrap(), Scene::parse(source, name).unwrap());
        }
    }

    #[test]
    fn a_wrong_path_lists_the_nearest_and_a_wrong_value_its_range() {
        assert!(set("Scene()", "camera.fov=3").unwrap_err().to_string().contains("nearest are camera.fov_y"));
        assert!(set("Scene()", "camera.fov_y=0").unwrap_err().to_string().contains("from 0.1 to 170"));
    }
}
