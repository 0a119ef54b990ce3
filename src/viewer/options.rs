//! What the viewer starts with.

use crate::assets::SceneSource;
use crate::gpu::PresentMode;
use crate::renderer::Setup;
use crate::scene::Time;

/// What the viewer starts with. The user can change most of it in the window.
pub struct Options {
    /// The scene to open.
    pub source: SceneSource,
    /// The device and the renderer's settings. Its size is the window's first size.
    pub setup: Setup,
    /// The time that the scene's clock starts at.
    pub start: Time,
    /// How frames reach the display.
    pub present_mode: PresentMode,
    /// The size that the scene is drawn at, in per cent of the window's sides. With `None`, it follows the frame time.
    pub render_scale: Option<u32>,
    /// If it is given, the window closes after this many frames.
    pub max_frames: Option<u64>,
}
