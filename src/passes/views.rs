//! Diagnostic views, which show one channel of an effect in place of the picture.

/// A quantity that an effect can show in place of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiagnosticView {
    /// The name that `--view` takes.
    pub name: &'static str,
    /// What it shows, for `list`.
    pub about: &'static str,
    /// How it is displayed.
    pub palette: Palette,
}

/// How a view's raw values are displayed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Palette {
    /// Linear colours.
    Colors,
    /// Unit vectors.
    Directions,
    /// The red channel, from zero to this.
    Heat(f32),
    /// Four channels, of which the first three are shown by their magnitude, from zero to this.
    Channels(f32),
}

impl Palette {
    /// The factor that brings its range to between 0 and 1. It takes the place of the scene's exposure.
    pub(crate) fn exposure(self) -> f32 {
        match self {
            Self::Colors | Self::Directions => 1.0,
            Self::Heat(max_value) | Self::Channels(max_value) => 1.0 / max_value,
        }
    }
}

impl DiagnosticView {
    /// What an effect with these views tells its shaders while `shown` is up. See `glsl/lib/common.glsl`.
    pub(crate) fn code(shown: Option<Self>, own: &[Self]) -> u32 {
        const PICTURE: u32 = 0;
        const OF_ANOTHER_EFFECT: u32 = 255;
        let Some(shown) = shown else { return PICTURE };
        (1..).zip(own).find(|(_, view)| **view == shown).map_or(OF_ANOTHER_EFFECT, |(code, _)| code)
    }
}
