//! Compares a profile with an earlier one.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::profile::{FORMAT_VERSION, Profile, Subject};
use super::stats::Stats;

/// A pass must grow by this share of the whole frame to count, so that tiny passes raise no alarm.
const MIN_SHARE_OF_FRAME: f64 = 0.01;

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// `frame`, or the name of a pass.
    pub name: String,
    pub before_ms: f64,
    pub after_ms: f64,
    /// How far the medians could differ by chance, judged from the scatter within the two runs.
    pub noise_ms: f64,
    pub regressed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub threshold_percent: f64,
    pub changes: Vec<Change>,
}

pub fn parse(text: &str) -> Result<Profile> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    const NOT_A_PROFILE: &str = "it is not the output of `spellglass profile --json`";
    let Header { version } = serde_json::from_str(text).context(NOT_A_PROFILE)?;
    ensure!(version <= FORMAT_VERSION, "it has format version {version}, which needs a newer spellglass");
    serde_json::from_str(text).context(NOT_A_PROFILE)
}

/// How two runs differ, as a list of what makes their times incomparable and a list of the rest.
pub fn differences(before: &Subject, after: &Subject) -> [Vec<String>; 2] {
    type Fact = (&'static str, fn(&Subject) -> String);
    let differing = |facts: &[Fact]| {
        let pairs = facts.iter().map(|(fact, of)| (fact, of(before), of(after)));
        pairs.filter(|(_, a, b)| a != b).map(|(fact, a, b)| format!("its {fact} is {a}, not {b}")).collect()
    };
    [
        differing(&[
            ("scene", |run| run.scene.clone()),
            ("size", |run| format!("{}x{}", run.size[0], run.size[1])),
            ("device", |run| run.device.clone()),
        ]),
        differing(&[
            ("driver", |run| run.driver.clone()),
            ("quality", |run| run.quality.clone()),
            ("start time", |run| run.time.to_string()),
            ("list of options", |run| format!("[{}]", run.options.join(" "))),
        ]),
    ]
}

impl Comparison {
    /// A median has regressed if it grew by more than the threshold and by more than the noise.
    pub fn new(before: &Profile, after: &Profile, threshold_percent: f64) -> Self {
        let least_ms = MIN_SHARE_OF_FRAME * before.wall_ms.median;
        let change = |name: &str, before: Stats, after: Stats| {
            let noise_ms = before.noise().hypot(after.noise());
            let allowed_ms = (before.median * threshold_percent / 100.0).max(noise_ms).max(least_ms);
            let regressed = after.median - before.median > allowed_ms;
            Change { name: name.into(), before_ms: before.median, after_ms: after.median, noise_ms, regressed }
        };
        let passes = after.passes.iter().filter_map(|pass| {
            let earlier = before.passes.iter().find(|earlier| earlier.name == pass.name)?;
            Some(change(&pass.name, earlier.ms.stats()?, pass.ms.stats()?))
        });
        Self { threshold_percent, changes: passes.chain([change("frame", before.wall_ms, after.wall_ms)]).collect() }
    }

    pub fn regressed(&self) -> bool {
        self.changes.iter().any(|change| change.regressed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn a_newer_format_is_named() {
        assert!(parse(r#"{"version": 2}"#).unwrap_err().to_string().contains("newer"));
    }
}
