//! The names that passes had in earlier releases, so that a baseline from one of those still compares pass by pass.
//!
//! When you rename a pass, add a row here. An old name must never be given to another pass, since a baseline does not
//! say which release wrote it.

struct Rename {
    old: &'static str,
    new: &'static str,
}

const RENAMED_PASSES: &[Rename] = &[
    Rename { old: "body.composite", new: "transmissive.composite" },
    Rename { old: "body.layers", new: "transmissive.depth-layers" },
    Rename { old: "clouds.probe", new: "clouds.environment-map" },
    Rename { old: "particles.coarse", new: "particles.half-resolution" },
    Rename { old: "particles.enlarge", new: "particles.upsample" },
    Rename { old: "particles.glimpse", new: "particles.refraction-source" },
    Rename { old: "particles.lens", new: "particles.thickness" },
    Rename { old: "particles.surroundings", new: "particles.light-probe" },
    Rename { old: "particles.tally", new: "particles.splat-resolve" },
    Rename { old: "post.resolve", new: "post.taa" },
    Rename { old: "sky.aerial", new: "sky.aerial-perspective" },
    Rename { old: "sky.probe", new: "sky.environment-map" },
    Rename { old: "surface.geometry", new: "opaque.visibility" },
    Rename { old: "surface.light", new: "opaque.lighting" },
    Rename { old: "surface.shadows", new: "shadows.draw" },
    Rename { old: "surface.veil", new: "opaque.blended" },
];

/// These apply to the part of a name before its dot, for the passes that have no row above.
const RENAMED_EFFECTS: &[Rename] = &[Rename { old: "surface", new: "opaque" }];

/// Today's name for the pass that a baseline calls `name`.
pub(super) fn current_name(name: &str) -> String {
    if let Some(new_name) = look_up(RENAMED_PASSES, name) {
        return new_name.into();
    }
    if let Some((effect, step)) = name.split_once('.')
        && let Some(new_effect) = look_up(RENAMED_EFFECTS, effect)
    {
        return format!("{new_effect}.{step}");
    }
    name.into()
}

fn look_up(table: &[Rename], old: &str) -> Option<&'static str> {
    table.iter().find(|rename| rename.old == old).map(|rename| rename.new)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;
    use std::path::Path;

    use super::*;
    use crate::analysis::baseline;

    /// All the source below `folder`, but for the analysis, which holds the table and its tests and records no pass.
    fn source_text(folder: &Path) -> String {
        let mut text = String::new();
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() && !path.ends_with("analysis") {
                text += &source_text(&path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                text += &fs::read_to_string(path).unwrap();
            }
        }
        text
    }

    #[test]
    fn a_row_for_the_pass_wins_over_one_for_its_effect() {
        assert_eq!(current_name("surface.light"), "opaque.lighting");
        assert_eq!(current_name("surface.lit"), "opaque.lit");
        assert_eq!(current_name("post.tone-map"), "post.tone-map");
    }

    #[test]
    fn every_new_name_is_in_the_source() {
        let source = source_text(Path::new("src"));
        for Rename { new, .. } in RENAMED_PASSES {
            assert!(source.contains(&format!("\"{new}\"")), "no pass is named {new}");
        }
        for Rename { new, .. } in RENAMED_EFFECTS {
            assert!(source.contains(&format!("\"{new}.")), "no pass belongs to {new}");
        }
    }

    #[test]
    fn new_names_are_distinct_and_are_not_renamed_again() {
        let mut seen = BTreeSet::new();
        for Rename { new, .. } in RENAMED_PASSES {
            assert!(seen.insert(new), "{new} would be compared with only one of its old passes");
            assert_eq!(current_name(new), *new);
        }
    }

    /// The file is a profile of `gallery`, from before the opaque passes were renamed.
    #[test]
    fn every_pass_of_a_released_baseline_opens_under_a_name_that_is_in_the_source() {
        let profile = baseline::parse(include_str!("../../tests/data/baseline-v1-gallery.json")).unwrap().remove(0);
        assert!(profile.pass("opaque.visibility").is_some());
        let source = source_text(Path::new("src"));
        for pass in &profile.passes {
            assert!(source.contains(&format!("\"{}\"", pass.name)), "no pass is named {}", pass.name);
        }
    }
}
