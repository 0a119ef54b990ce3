//! Where in its pixel, and in the spectrum, each sample of a picture falls.

use glam::Vec2;

use crate::passes::post::Accumulation;
use crate::scene::Time;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sampling {
    /// One sample, in the middle.
    #[default]
    Centre,
    /// One of `count` that are summed into a still.
    Summed { index: u32, count: u32 },
    /// One of the endless run that the viewer accumulates.
    Running { index: u32, accumulation: Accumulation },
}

impl Sampling {
    /// The samples of a still; none if one is enough, since that needs no sum.
    pub fn summed(count: u32) -> impl Iterator<Item = Self> {
        (0..count).filter(move |_| count > 1).map(move |index| Self::Summed { index, count })
    }

    /// From the pixel's centre. A known count takes a centred Hammersley set, and an endless run the Halton sequence.
    pub(super) fn jitter(self) -> Vec2 {
        match self {
            Self::Centre => Vec2::ZERO,
            Self::Summed { index, count } => {
                let across = (index as f32 + 0.5) / count as f32;
                Vec2::new(across, radical_inverse(index, 2) + 0.5 / count.next_power_of_two() as f32) - 0.5
            }
            Self::Running { index, .. } => {
                Vec2::new(radical_inverse(index + 1, 2), radical_inverse(index + 1, 3)) - 0.5
            }
        }
    }

    /// In motion too few samples survive to blend a spectrum, and sliding it would only flicker.
    pub(super) fn spectral_shift(self) -> f64 {
        match self {
            Self::Centre | Self::Running { accumulation: Accumulation::Moving(_), .. } => 0.0,
            Self::Summed { index, .. } | Self::Running { index, .. } => {
                f64::from((radical_inverse(index, 5) + 0.5).fract()) - 0.5
            }
        }
    }

    /// The viewer's frames are not a tick apart, so it counts them itself.
    pub(super) fn phase(self, time: Time) -> u32 {
        match self {
            Self::Centre => time.next_tick() as u32,
            Self::Summed { index, .. } => (time.next_tick() as u32).wrapping_add(index),
            Self::Running { index, .. } => index,
        }
    }

    /// The width of the area that one sample stands for, in pixels.
    pub(super) fn footprint(self) -> f32 {
        match self {
            Self::Centre => 1.0,
            Self::Summed { count, .. } => (count as f32).sqrt().recip(),
            Self::Running { .. } => 0.5,
        }
    }

    pub(super) fn accumulation(self) -> Option<Accumulation> {
        match self {
            Self::Centre => None,
            Self::Summed { index, .. } => Some(Accumulation::Still(index)),
            Self::Running { accumulation, .. } => Some(accumulation),
        }
    }

    /// Only the last sample of a still needs bloom and a tone map.
    pub(super) fn is_shown(self) -> bool {
        !matches!(self, Self::Summed { index, count } if index + 1 < count)
    }
}

/// The digits of `index`, mirrored about the point.
fn radical_inverse(index: u32, base: u32) -> f32 {
    if index == 0 { 0.0 } else { ((index % base) as f32 + radical_inverse(index / base, base)) / base as f32 }
}
