//! Where a spell is cast, what it hits, and the path between.

use anyhow::{Result, ensure};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::{Span, Time, Vector, limits};

/// Where a spell is cast, what it hits, and the path of its projectile between the two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Staging {
    /// The caster's position in the world, in metres.
    #[serde(deserialize_with = "limits::coordinate")]
    pub cast: Vector,
    /// The target's position in the world, in metres.
    #[serde(deserialize_with = "limits::coordinate")]
    pub target: Vector,
    /// The times of the projectile's launch and arrival, in seconds on the spell's clock.
    #[serde(deserialize_with = "limits::seconds")]
    pub travel: Span,
    /// How far the middle of the path rises above the straight line, in metres.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub arc: f64,
    /// How far the middle of the path bows to the caster's right, in metres.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub sway: f64,
    /// The share of the path that is covered is the share of the time to this power. Above 1, the projectile speeds up.
    #[serde(deserialize_with = "limits::ease")]
    pub ease: f64,
}

checked!(Staging);

impl Default for Staging {
    fn default() -> Self {
        Self {
            cast: Vector(DVec3::ZERO),
            target: Vector(DVec3::X * 5.0),
            travel: Span(0.5, 1.0),
            arc: 0.0,
            sway: 0.0,
            ease: 1.0,
        }
    }
}

impl Staging {
    fn check(&self) -> Result<()> {
        const MIN_TRAVEL_SECONDS: f64 = 1e-3;
        ensure!(
            self.travel.length() >= MIN_TRAVEL_SECONDS,
            "`travel` needs a launch time and a later arrival, such as (0.5, 1)"
        );
        Ok(())
    }
}

/// One casting of a volley, as its differences from the spell's stage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Round {
    /// How long after the spell's start this round starts, in seconds.
    #[serde(deserialize_with = "limits::seconds")]
    pub delay: f64,
    /// The offset from the stage's `cast`, in metres.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub cast: Vector,
    /// The offset from the stage's `target`, in metres.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub target: Vector,
    /// What is added to the stage's `arc`, in metres.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub arc: f64,
    /// What is added to the stage's `sway`, in metres.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub sway: f64,
}

/// A point of a spell's stage, which an emitter, a force or a light is placed from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Anchor {
    /// The caster's position.
    #[default]
    Cast,
    /// The projectile, which waits at the caster until launch and stays at the target after arrival.
    Path,
    /// The target's position.
    Target,
}

impl Anchor {
    /// The shares of the path between which the anchor moves, where the caster is 0 and the target is 1.
    pub fn progress(self) -> Span {
        match self {
            Self::Cast => Span(0.0, 0.0),
            Self::Path => Span(0.0, 1.0),
            Self::Target => Span(1.0, 1.0),
        }
    }
}

/// The projectile's path in one round. It is a parabola in world space, and its times are on the scene's clock.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    /// When the round's own clock starts, in seconds.
    pub start: f64,
    /// The times of launch and arrival, in seconds.
    pub travel: Span,
    /// The caster's position, in metres.
    pub cast: DVec3,
    /// The offset from the caster to the target, in metres.
    pub to_target: DVec3,
    /// The offset from the middle of the straight line to the middle of the path, in metres.
    pub bow: DVec3,
    /// The power that turns the share of the time into the share of the path.
    pub ease: f64,
}

impl Flight {
    pub(super) fn new(spell_start: f64, stage: &Staging, round: &Round) -> Self {
        let start = spell_start + round.delay;
        let cast = stage.cast.0 + round.cast.0;
        let to_target = stage.target.0 + round.target.0 - cast;
        let right = to_target.cross(DVec3::Y).normalize_or(DVec3::Z);
        let bow = (stage.arc + round.arc) * DVec3::Y + (stage.sway + round.sway) * right;
        Self { start, travel: stage.travel + start, cast, to_target, bow, ease: stage.ease }
    }

    /// Where an anchor is at `time`, in world space.
    pub fn position(&self, anchor: Anchor, time: Time) -> DVec3 {
        let share = self.share(anchor, time);
        self.cast + share * self.to_target + 4.0 * share * (1.0 - share) * self.bow
    }

    /// The unit tangent of the path where an anchor is at `time`.
    pub fn heading(&self, anchor: Anchor, time: Time) -> DVec3 {
        let share = self.share(anchor, time);
        (self.to_target + 4.0 * (1.0 - 2.0 * share) * self.bow).normalize_or(DVec3::Y)
    }

    /// How far along the path an anchor is at `time`, from 0 to 1.
    fn share(&self, anchor: Anchor, time: Time) -> f64 {
        let Span(launch, arrival) = self.travel;
        let Span(min, max) = anchor.progress();
        let share_of_time = (time.seconds() - launch) / (arrival - launch);
        share_of_time.clamp(min, max).powf(self.ease)
    }
}
