//! Reading RON, with errors that show the place.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Result, anyhow};
use ron::error::{Position, Span, SpannedError};
use ron::extensions::Extensions;
use serde::Deserialize;
use serde_path_to_error::{Path, Segment};

use super::{FORMAT_VERSION, Scene};
use crate::usage::UsageError;

pub(super) fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

pub(super) struct Fault {
    /// Led by the path to the field.
    pub message: String,
    span: Span,
    /// Those that could have stood where an unknown one does.
    pub variants: &'static [&'static str],
}

impl From<SpannedError> for Fault {
    fn from(SpannedError { code, span }: SpannedError) -> Self {
        let (message, variants) = match code {
            ron::Error::NoSuchStructField { expected, found, .. } => {
                (UsageError::unknown("field", &found, expected).0, &[][..])
            }
            ron::Error::NoSuchEnumVariant { expected, found, .. } => {
                (UsageError::unknown("choice", &found, expected).0, expected)
            }
            other => (other.to_string(), &[][..]),
        };
        Self { message, span, variants }
    }
}

pub(super) fn read(source: &str) -> Result<Scene, Fault> {
    let mut parser = ron::Deserializer::from_str_with_options(source, &options())?;
    match serde_path_to_error::deserialize(&mut parser) {
        Ok(scene) => Ok(parser.end().map(|()| scene).map_err(|error| parser.span_error(error))?),
        Err(error) => {
            let (path, layer) = (error.path().to_string(), layer_name(source, error.path()));
            let layer = layer.map_or(String::new(), |name| format!(", in layer {name:?}"));
            let fault = Fault::from(parser.span_error(error.into_inner()));
            match path.trim_end_matches(['.', '?']) {
                "" => Err(fault),
                path => Err(Fault { message: format!("{path}{layer}: {}", fault.message), ..fault }),
            }
        }
    }
}

/// From a reading that heeds nothing else, since a newer file may have an unknown field before its version.
fn version(source: &str) -> Option<u32> {
    #[derive(Deserialize)]
    struct Scene {
        version: u32,
    }
    options().from_str::<Scene>(source).ok().map(|scene| scene.version)
}

/// The name of the layer that `path` leads into, from a second reading that heeds nothing but names.
fn layer_name(source: &str, path: &Path) -> Option<String> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Scene {
        spells: Vec<Spell>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Spell {
        layers: Vec<Layer>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Layer {
        name: Option<String>,
    }
    let [Segment::Map { key: list }, Segment::Seq { index: spell }, Segment::Map { key }, Segment::Seq { index }, ..] =
        path.iter().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let mut names: Scene = options().from_str(source).ok().filter(|_| list == "spells" && key == "layers")?;
    names.spells.get_mut(*spell)?.layers.get_mut(*index)?.name.take().filter(|name| !name.is_empty())
}

impl Scene {
    /// `origin` names the source in errors.
    pub fn parse(source: &str, origin: &str) -> Result<Self> {
        read(source).map_err(|Fault { message, span, .. }| {
            if let Some(newer) = version(source).filter(|version| *version > FORMAT_VERSION) {
                return anyhow!("{origin} is of format version {newer}, which needs a newer spellglass");
            }
            let mark = AnnotationKind::Primary.span(offset(source, span.start)..offset(source, span.end));
            let report = Level::ERROR
                .no_name()
                .primary_title(message)
                .element(Snippet::source(source).path(origin).annotation(mark));
            anyhow!(Renderer::plain().render(&[report]))
        })
    }
}

fn offset(source: &str, Position { line, col }: Position) -> usize {
    let line_start: usize = source.split_inclusive('\n').take(line - 1).map(str::len).sum();
    source[line_start..].char_indices().nth(col - 1).map_or(source.len(), |(index, _)| line_start + index)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::BUILT_IN;

    fn error(source: &str) -> String {
        Scene::parse(source, "typed.ron").unwrap_err().to_string()
    }

    #[test]
    fn every_built_in_scene_parses_and_says_what_it_is() {
        assert!(BUILT_IN.len() >= 2);
        for (name, source) in BUILT_IN {
            assert!(!Scene::parse(source, name).unwrap().about.is_empty());
        }
    }

    #[test]
    fn a_file_of_format_version_1_opens() {
        let scene = Scene::parse(include_str!("../../tests/data/scene-v1.ron"), "scene-v1.ron").unwrap();
        assert_eq!((scene.objects.len(), scene.layers().count(), scene.camera.keys.len()), (4, 2, 2));
    }

    #[test]
    fn spellings_agree() {
        let plain =
            "Scene(camera: (position: (0.0, 2.0, 3.0)), objects: [(material: Gem(abbe: 30.0, tint: \"#d0edda\"))])";
        let spellings = [
            ("(0.0, 2.0, 3.0)", "[0, 2, 3]"),
            ("(0.0, 2.0, 3.0)", "Some((0, 2, 3))"),
            ("(0.0, 2.0, 3.0)", "Some([0, 2, 3])"),
            ("30.0", "Some(30)"),
            ("d0edda", "D0EDDA"),
            ("Scene(", "// café\r\n("),
        ];
        for (from, to) in spellings {
            assert_eq!(Scene::parse(&plain.replace(from, to), to).unwrap(), Scene::parse(plain, "plain").unwrap());
        }
    }

    #[test]
    fn an_error_shows_the_file_the_place_and_the_field() {
        let text = error("Scene(\n    // 宝石\n    objects: [(material: Gem(ior: 9))],\n)");
        assert!(text.starts_with("objects[0].material.Gem.ior: 9 is outside the range from 1 to 4"), "{text}");
        assert!(text.contains("typed.ron:3:") && text.contains("Gem(ior: 9)"), "{text}");
    }

    #[test]
    fn bad_values_are_refused_by_name() {
        let layer = |fields: &str| format!("Scene(spells: [(layers: [({fields})])])");
        let cases = [
            ("Scene(camera: (fov_yy: 3))".into(), "no field `fov_yy`; the nearest are fov_y,"),
            ("Scene(objects: [(material: glass())])".into(), "no choice `glass`; the nearest are Glass,"),
            ("Scene(fog: (depth: 3), version: 7)".into(), "version 7, which needs a newer spellglass"),
            (format!("Scene(camera: (position: {}", "[".repeat(5000)), "typed.ron:1:"),
            ("Scene(camera: (position: (1, 2)))".into(), "three numbers"),
            ("Scene(camera: (position: (1, 2, 3), target: (1, 2, 3)))".into(), "stands on its target"),
            ("Scene(camera: (keys: [(time: 2), (time: 1)]))".into(), "rising order"),
            ("Scene(objects: [(material: Gem(ior: NaN))])".into(), "ior: NaN"),
            ("Scene(objects: [(scale: (1, 0, 1))])".into(), "scale: 0"),
            ("Scene(objects: [(material: Gem(tint: \"green\"))])".into(), "a colour such as"),
            ("Scene(objects: [(material: Glass(preset: \"BK7\"))])".into(), "the presets are N-BK7"),
            ("Scene(objects: [(material: Glass(abbe: 1))])".into(), "abbe: 1 is outside"),
            ("Scene(objects: [(mesh: Lathe(profile: [(1, 0)]))])".into(), "from 2 to 64 points"),
            ("Scene(version: 2)".into(), "newer spellglass"),
            ("Scene(spells: [(stage: (travel: 1))])".into(), "`travel`"),
            ("Scene() Scene()".into(), "trailing"),
            ("Scene(camera: (".into(), "typed.ron:1:"),
            (String::new(), "typed.ron"),
            (layer("life: -1"), "layers[0].life"),
            (layer("alpha: []"), "at least one key"),
            (layer("alpha: [(0.5, 1), (0.2, 0)]"), "rising order"),
            (layer("growth: [(2, 1)]"), "from 0 to 1"),
            (layer("count: 3000000), (count: 3000000"), "6000000 particles"),
            (layer("life: -1, name: \"a\", sprite: Ribbon(jag: (1, 1, 1))"), "layers[0].life, in layer \"a\": -1 is"),
            (layer("name: \"a\", forces: (buoyancy: [])"), "forces.buoyancy, in layer \"a\": a curve needs"),
            (layer("name: \"a\", count: 4000001"), "count, in layer \"a\": 4000001 is outside"),
            (layer("name: \"a\", rate: 1e9, birth: (0, 9000)"), "The `count` of layer \"a\""),
            (
                layer("name: \"a\", count: 3000), (name: \"b\", count: 3000, parent: (layer: \"a\")"),
                "layer \"b\" makes 9000000",
            ),
            (
                layer("name: \"a\", parent: (layer: \"b\")), (name: \"b\", parent: (layer: \"a\")"),
                "layer \"b\": `parent` makes a cycle",
            ),
            (layer("name: \"a\", parent: (layer: \"a\")"), "`parent` makes a cycle"),
            (layer("parent: (layer: \"b\")"), "layers[0]: `parent` names \"b\""),
            (layer("name: \"a\"), (parent: (layer: \"a\", on: Landing)"), "never lands"),
            (layer("count: 5, rate: 5, birth: (0, 1)"), "not both"),
            (layer("bursts: 3"), "`bursts` needs `birth`"),
            (layer("emitter: (direction: (0, 0, 0))"), "direction: this direction has no length"),
            (layer("emitter: (follow: false)"), "`anchor: Path`"),
            (layer("sprite: Glow, albedo: \"#ffffff\""), "`albedo`"),
        ];
        for (source, expected) in cases {
            assert!(error(&source).contains(expected), "{source} gave {}", error(&source));
        }
    }
}
