//! What the user has chosen, and the keys that choose it.

use winit::keyboard::{Key, NamedKey};

use super::orbit::Orbit;
use crate::gpu::{BarrierMode, PresentMode, QueueMode};
use crate::passes::DiagnosticView;
use crate::scene::{BUILT_IN, limits};

pub const KEY_HELP: &[(&str, &str)] = &[
    ("drag", "orbit; with the right button, pan"),
    ("wheel", "zoom"),
    ("p", "pause"),
    ("space", "play from the start"),
    ("[ ]", "slower, faster"),
    ("1 to 9", "built-in scenes"),
    ("v", "next view"),
    ("r", "reset the camera"),
    ("f", "frame panel"),
    ("h", "hide the panels"),
    ("s", "save a PNG"),
    ("esc", "quit"),
];

#[derive(Default)]
pub struct Controls {
    pub seconds: f64,
    pub paused: bool,
    /// Playback runs at 2 to the power of this.
    pub speed_stops: i32,
    pub orbit: Orbit,
    pub view: Option<DiagnosticView>,
    pub barriers: BarrierMode,
    pub queues: QueueMode,
    pub present_mode: PresentMode,
    pub panels_hidden: bool,
    pub frame_panel_open: bool,
    pub wants_scene: Option<&'static str>,
    pub wants_screenshot: bool,
    pub wants_to_quit: bool,
}

impl Controls {
    /// `views` are those of the open scene.
    pub fn press(&mut self, key: Key<&str>, views: &[DiagnosticView]) {
        match key {
            Key::Named(NamedKey::Escape) => self.wants_to_quit = true,
            Key::Named(NamedKey::Space) => (self.seconds, self.paused) = (0.0, false),
            Key::Character("p" | "P") => self.paused ^= true,
            Key::Character("[") => self.speed_stops = (self.speed_stops - 1).max(-5),
            Key::Character("]") => self.speed_stops = (self.speed_stops + 1).min(3),
            Key::Character("v" | "V") => {
                let next = views.iter().position(|view| Some(*view) == self.view).map_or(0, |index| index + 1);
                self.view = views.get(next).copied();
            }
            Key::Character("r" | "R") => self.orbit = Orbit::default(),
            Key::Character("f" | "F") => self.frame_panel_open ^= true,
            Key::Character("h" | "H") => self.panels_hidden ^= true,
            Key::Character("s" | "S") => self.wants_screenshot = true,
            Key::Character(digit) => {
                let scene = digit.parse::<usize>().ok().and_then(|number| BUILT_IN.get(number.checked_sub(1)?));
                self.wants_scene = scene.map(|scene| scene.0).or(self.wants_scene);
            }
            _ => {}
        }
    }

    pub fn speed(&self) -> f64 {
        f64::from(self.speed_stops).exp2()
    }

    /// Lets `elapsed` real seconds pass, in a scene that starts again after `duration`.
    pub fn advance(&mut self, elapsed: f64, duration: Option<f64>) {
        if !self.paused {
            self.seconds = (self.seconds + elapsed * self.speed()) % duration.unwrap_or(limits::SECONDS);
        }
    }
}
