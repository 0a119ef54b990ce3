//! Baselines: the output of an earlier `spellglass profile --json`. `gate.rs` compares a profile with one.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::profile::{FORMAT_VERSION, Profile, Subject};
use super::renamed_passes::current_name;
use super::window::Window;
use crate::scene::limits;

/// The most frames that a profile times, or draws before a burst.
pub(crate) const MAX_FRAMES: u32 = 100_000;
/// The fewest frames before a burst: the one that seeks, and then one for each frame in flight.
pub(crate) const MIN_WARM_UP: u32 = 3;
/// The frames before a single run. Format 1 does not record its warm-up, and this was its default too.
pub(crate) const DEFAULT_WARM_UP: u32 = 6;

const NOT_A_PROFILE: &str = "it is not the output of `spellglass profile --json`";

/// Reads the profile of each scene in a baseline, from this release or an earlier one.
pub(crate) fn parse(text: &str) -> Result<Vec<Profile>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
        profiles: Option<Vec<Value>>,
    }
    let whole: Value = serde_json::from_str(text).context(NOT_A_PROFILE)?;
    let Header { version, profiles } = Header::deserialize(&whole).context(NOT_A_PROFILE)?;
    ensure!(version <= FORMAT_VERSION, "it has format version {version}, which needs a newer spellglass");
    let profiles = profiles.unwrap_or_else(|| vec![whole]);
    ensure!(!profiles.is_empty(), "it holds no profile");
    profiles.into_iter().map(parse_profile).collect()
}

/// Gives the passes their present names, and fills in what follows from the fields of format 1.
fn parse_profile(json: Value) -> Result<Profile> {
    let mut profile: Profile = serde_json::from_value(json).context(NOT_A_PROFILE)?;
    let frames = profile.frame_count();
    for pass in &mut profile.passes {
        pass.name = current_name(&pass.name);
        if let Some(ms) = pass.ms.stats() {
            pass.runs = ms.samples;
            pass.ms_per_frame = Some(ms.mean * ms.samples as f64 / frames as f64);
        }
    }
    let Subject { window, time, scene, .. } = &mut profile.subject;
    let frames = u32::try_from(frames).unwrap_or(u32::MAX);
    let window = window.get_or_insert(Window { start: *time, end: None, frames, warm_up: DEFAULT_WARM_UP });
    let is_within_limits = (1..=MAX_FRAMES).contains(&window.frames)
        && (MIN_WARM_UP..=MAX_FRAMES).contains(&window.warm_up)
        && (0.0..=limits::SECONDS).contains(&window.start)
        && window.end.is_none_or(|end| (window.start..=limits::SECONDS).contains(&end));
    ensure!(is_within_limits, "its window for {scene} has times or counts of frames that `profile` does not take");
    Ok(profile)
}

/// How a baseline's run differs from the present one. Each entry is a clause, such as "its scene is a, not b".
pub(crate) struct Differences {
    /// The differences that make the two incomparable.
    pub fatal: Vec<String>,
    /// The differences that a user may be measuring on purpose.
    pub notable: Vec<String>,
}

impl Differences {
    /// Another device has other times, but it does nearly the same work, so `compares_times` decides how that counts.
    pub fn between(before: &Subject, after: &Subject, compares_times: bool) -> Self {
        let compare = |label: &str, value_of: fn(&Subject) -> String| {
            let old = value_of(before);
            let new = value_of(after);
            (old != new).then(|| format!("its {label} is {old}, not {new}"))
        };
        let mut fatal = vec![compare("size", |run| format!("{}x{}", run.size[0], run.size[1]))];
        let mut notable = vec![
            compare("driver", |run| run.driver.clone()),
            compare("quality", |run| run.quality.clone()),
            compare("window", |run| run.window.map(|window| window.to_string()).unwrap_or_default()),
            compare("list of options", |run| format!("[{}]", run.options.join(" "))),
        ];
        let device = compare("device", |run| run.device.clone());
        if compares_times {
            fatal.push(device);
        } else {
            notable.push(device);
        }
        Self { fatal: fatal.into_iter().flatten().collect(), notable: notable.into_iter().flatten().collect() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A baseline as format version 1 wrote it. It must open in every release.
    const VERSION_1: &str = include_str!("../../tests/data/baseline-v1.json");

    #[test]
    fn a_baseline_of_format_1_brings_its_window_and_its_costs_per_frame() {
        let profile = parse(VERSION_1).unwrap().remove(0);
        assert_eq!(profile.subject.window, Some(Window { start: 1.2, end: None, frames: 8, warm_up: 6 }));
        let simulate = profile.pass("particles.simulate").unwrap();
        assert!(simulate.runs == 8 && (simulate.ms_per_frame.unwrap() - 0.453919).abs() < 1e-9);
        assert_eq!(profile.commands, None);
    }

    #[test]
    fn every_key_of_format_1_is_still_written() {
        fn assert_has_keys(new: &Value, old: &Value) {
            match old {
                Value::Object(fields) => {
                    for (key, field) in fields {
                        assert_has_keys(new.get(key).unwrap_or_else(|| panic!("{key} is gone")), field);
                    }
                }
                Value::Array(elements) if !elements.is_empty() => assert_has_keys(&new[0], &elements[0]),
                _ => assert_eq!(new, old),
            }
        }
        let written = serde_json::to_value(&parse(VERSION_1).unwrap()[0]).unwrap();
        assert_has_keys(&written, &serde_json::from_str(VERSION_1).unwrap());
    }

    #[test]
    fn one_baseline_holds_several_scenes() {
        let fireball = parse(VERSION_1).unwrap().remove(0);
        let gallery = parse(include_str!("../../tests/data/baseline-v1-gallery.json")).unwrap().remove(0);
        let both = parse(&json!({"version": 2, "profiles": [fireball, gallery]}).to_string()).unwrap();
        assert_eq!([&both[0].subject.scene, &both[1].subject.scene], ["fireball", "gallery"]);
    }

    #[test]
    fn what_cannot_be_a_baseline_is_named() {
        let error = |text: &str| parse(text).unwrap_err().to_string();
        assert!(error(r#"{"version": 3}"#).contains("newer"));
        assert!(error(r#"{"version": 2, "profiles": []}"#).contains("no profile"));
        assert!(error(&VERSION_1.replace(r#""samples": 8"#, r#""samples": 0"#)).contains("its window for fireball"));
    }
}
