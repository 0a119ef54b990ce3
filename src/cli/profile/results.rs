//! The results of `profile` for one scene.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::{comparison_tables, tables, waiting_tables};
use crate::analysis::gate::Comparison;
use crate::analysis::profile::Profile;
use crate::harness::Versus;

/// A profile, with the comparison that was asked for.
#[derive(Serialize)]
pub(in crate::cli) struct Results {
    #[serde(flatten)]
    pub profile: Profile,
    /// The baseline's profile of the same scene.
    #[serde(skip)]
    pub before: Option<Profile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versus: Option<Versus>,
}

impl Results {
    /// Whether a gate has failed.
    pub fn regressed(&self) -> bool {
        self.baseline.as_ref().is_some_and(Comparison::regressed)
    }

    /// `versus_label` names the second configuration, if there is one.
    pub(super) fn print(&self, out: &mut impl Write, versus_label: &str) -> Result<()> {
        let profile = &self.profile;
        tables::print_heading(out, profile)?;
        if let Some(versus) = &self.versus {
            return comparison_tables::print_versus(out, profile, versus, versus_label);
        }
        if let (Some(comparison), Some(_)) = (&self.baseline, &self.before) {
            return comparison_tables::print_gates(out, comparison);
        }
        tables::print_passes(out, profile)?;
        tables::print_frames(out, profile)?;
        waiting_tables::print(out, profile)?;
        tables::print_shaders(out, profile)?;
        tables::print_counters(out, profile)?;
        tables::print_memory(out, profile)
    }
}
