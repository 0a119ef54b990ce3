//! Where a spell is cast, what it hits, and the path between.

use anyhow::{Result, ensure};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::{Span, Time, Vector, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Staging {
    #[serde(deserialize_with = "limits::coordinate")]
    pub cast: Vector,
    #[serde(deserialize_with = "limits::coordinate")]
    pub target: Vector,
    /// The times of launch and arrival.
    #[serde(deserialize_with = "limits::seconds")]
    pub travel: Span,
    /// How far the path rises above the straight line.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub arc: f64,
    /// How far it bows to the caster's right.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub sway: f64,
    /// The share of the path is the share of the time to this power, so above 1 the projectile speeds up.
    #[serde(deserialize_with = "limits::ease")]
    pub ease: f64,
}

checked!(Staging);

impl Default for Staging {
    fn default() -> Self {
        let (cast, target) = (Vector(DVec3::ZERO), Vector(DVec3::X * 5.0));
        Self { cast, target, travel: Span(0.5, 1.0), arc: 0.0, sway: 0.0, ease: 1.0 }
    }
}

impl Staging {
    fn check(&self) -> Result<()> {
        ensure!(
            self.travel.1 - self.travel.0 >= 1e-3,
            "`travel` needs a launch time and a later arrival, such as (0.5, 1)"
        );
        Ok(())
    }
}

/// One casting of a volley. Each field is added to the stage's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Round {
    #[serde(deserialize_with = "limits::seconds")]
    pub delay: f64,
    #[serde(deserialize_with = "limits::spell_signed")]
    pub cast: Vector,
    #[serde(deserialize_with = "limits::spell_signed")]
    pub target: Vector,
    #[serde(deserialize_with = "limits::spell_signed")]
    pub arc: f64,
    #[serde(deserialize_with = "limits::spell_signed")]
    pub sway: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Anchor {
    #[default]
    Cast,
    /// The projectile, which waits at the caster until launch and stays at the target after arrival.
    Path,
    Target,
}

impl Anchor {
    /// The shares of the path between which the anchor moves.
    pub fn progress(self) -> Span {
        match self {
            Self::Cast => Span(0.0, 0.0),
            Self::Path => Span(0.0, 1.0),
            Self::Target => Span(1.0, 1.0),
        }
    }
}

/// The stage of one round, on the scene's clock.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    /// When its own clock starts.
    pub start: f64,
    pub travel: Span,
    pub cast: DVec3,
    pub to_target: DVec3,
    /// From the middle of the straight line to the middle of the path.
    pub bow: DVec3,
    pub ease: f64,
}

impl Flight {
    pub(super) fn new(start: f64, stage: &Staging, round: &Round) -> Self {
        let (start, cast) = (start + round.delay, stage.cast.0 + round.cast.0);
        let to_target = stage.target.0 + round.target.0 - cast;
        let right = to_target.cross(DVec3::Y).normalize_or(DVec3::Z);
        let bow = (stage.arc + round.arc) * DVec3::Y + (stage.sway + round.sway) * right;
        Self { start, travel: stage.travel + start, cast, to_target, bow, ease: stage.ease }
    }

    pub fn position(&self, anchor: Anchor, time: Time) -> DVec3 {
        let share = self.share(anchor, time);
        self.cast + share * self.to_target + 4.0 * share * (1.0 - share) * self.bow
    }

    /// The direction of travel at an anchor.
    pub fn heading(&self, anchor: Anchor, time: Time) -> DVec3 {
        let share = self.share(anchor, time);
        (self.to_target + 4.0 * (1.0 - 2.0 * share) * self.bow).normalize_or(DVec3::Y)
    }

    fn share(&self, anchor: Anchor, time: Time) -> f64 {
        let (Span(launch, arrival), Span(least, most)) = (self.travel, anchor.progress());
        ((time.seconds() - launch) / (arrival - launch)).clamp(least, most).powf(self.ease)
    }
}
