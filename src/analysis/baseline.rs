//! Compares a profile with an earlier one.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::profile::{FORMAT_VERSION, Profile, Subject};
use super::renamed_passes::current_name;
use super::stats::Stats;

/// A pass must grow by this share of the whole frame to count, so that tiny passes raise no alarm.
const MIN_SHARE_OF_FRAME: f64 = 0.01;

/// Reads the output of `spellglass profile --json`, from this release or an earlier one. Passes that were renamed
/// since then get their present names.
pub(crate) fn parse(text: &str) -> Result<Profile> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    const NOT_A_PROFILE: &str = "it is not the output of `spellglass profile --json`";
    let Header { version } = serde_json::from_str(text).context(NOT_A_PROFILE)?;
    ensure!(version <= FORMAT_VERSION, "it has format version {version}, which needs a newer spellglass");
    let mut profile: Profile = serde_json::from_str(text).context(NOT_A_PROFILE)?;
    for pass in &mut profile.passes {
        pass.name = current_name(&pass.name);
    }
    Ok(profile)
}

/// How a baseline's run differs from the present one. Each entry is a clause, such as "its scene is a, not b".
pub(crate) struct Differences {
    /// The differences that make the times incomparable.
    pub fatal: Vec<String>,
    /// The differences that a user may be measuring on purpose.
    pub notable: Vec<String>,
}

impl Differences {
    pub fn between(before: &Subject, after: &Subject) -> Self {
        let compare = |label: &str, value_of: fn(&Subject) -> String| {
            let old = value_of(before);
            let new = value_of(after);
            (old != new).then(|| format!("its {label} is {old}, not {new}"))
        };
        let fatal = [
            compare("scene", |run| run.scene.clone()),
            compare("size", |run| format!("{}x{}", run.size[0], run.size[1])),
            compare("device", |run| run.device.clone()),
        ];
        let notable = [
            compare("driver", |run| run.driver.clone()),
            compare("quality", |run| run.quality.clone()),
            compare("start time", |run| run.time.to_string()),
            compare("list of options", |run| format!("[{}]", run.options.join(" "))),
        ];
        Self { fatal: fatal.into_iter().flatten().collect(), notable: notable.into_iter().flatten().collect() }
    }
}

/// The median time of one pass, or of the whole frame, in two runs.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Change {
    /// The name of the pass, or `frame`.
    pub name: String,
    pub before_ms: f64,
    pub after_ms: f64,
    /// How far the medians could differ by chance, judged from the scatter within the two runs.
    pub noise_ms: f64,
    pub regressed: bool,
}

/// The changes in the passes that both runs timed, and then in the whole frame.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Comparison {
    pub threshold_percent: f64,
    pub changes: Vec<Change>,
}

impl Comparison {
    /// A median has regressed if it grew by more than the threshold and by more than the noise.
    pub fn new(before: &Profile, after: &Profile, threshold_percent: f64) -> Self {
        let min_growth_ms = MIN_SHARE_OF_FRAME * before.wall_ms.median;
        let change = |name: &str, before: Stats, after: Stats| {
            let noise_ms = before.noise().hypot(after.noise());
            let threshold_ms = before.median * threshold_percent / 100.0;
            let allowed_ms = threshold_ms.max(noise_ms).max(min_growth_ms);
            let regressed = after.median - before.median > allowed_ms;
            Change { name: name.into(), before_ms: before.median, after_ms: after.median, noise_ms, regressed }
        };

        let mut changes = Vec::new();
        for pass in &after.passes {
            if let Some(earlier) = before.pass(&pass.name)
                && let Some(before_ms) = earlier.ms.stats()
                && let Some(after_ms) = pass.ms.stats()
            {
                changes.push(change(&pass.name, before_ms, after_ms));
            }
        }
        changes.push(change("frame", before.wall_ms, after.wall_ms));
        Self { threshold_percent, changes }
    }

    /// Whether any pass, or the frame, has regressed.
    pub fn regressed(&self) -> bool {
        self.changes.iter().any(|change| change.regressed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::profile::GpuTime;

    /// A baseline as format version 1 wrote it. It must open in every release.
    const VERSION_1: &str = include_str!("../../tests/data/baseline-v1.json");

    #[test]
    fn a_regression_must_pass_both_the_threshold_and_the_noise() {
        let before = parse(VERSION_1).unwrap();
        let regressed = |factor: f64, spread: f64| {
            let mut after = before.clone();
            after.wall_ms = Stats { median: before.wall_ms.median * factor, spread, ..before.wall_ms };
            Comparison::new(&before, &after, 10.0).regressed()
        };
        assert!(regressed(1.5, 0.0));
        assert!(!regressed(1.05, 0.0));
        assert!(!regressed(0.5, 0.0));
        assert!(!regressed(1.5, 10.0 * before.wall_ms.median));
    }

    #[test]
    fn a_pass_that_was_renamed_is_compared_under_its_new_name() {
        let before = parse(include_str!("../../tests/data/baseline-v1-gallery.json")).unwrap();
        let mut slower = before.passes[0].clone();
        slower.name = "opaque.lighting".into();
        slower.ms = GpuTime::Measured(Stats::of([1e6]).unwrap());
        let after = Profile { passes: vec![slower], ..before.clone() };
        let changes = Comparison::new(&before, &after, 10.0).changes;
        assert_eq!(changes[0].name, "opaque.lighting");
        assert!(changes[0].regressed);
    }

    #[test]
    fn a_newer_format_is_named() {
        assert!(parse(r#"{"version": 2}"#).unwrap_err().to_string().contains("newer"));
    }
}
