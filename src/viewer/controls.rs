//! What the user has chosen, and the keys that choose it.

use winit::keyboard::{Key, NamedKey};

use super::document::Change;
use super::hand::Hand;
use super::mixer::Mixer;
use super::rig::Rig;
use crate::assets::LoadedScene;
use crate::gpu::{BarrierMode, PresentMode, QueueMode};
use crate::renderer::DiagnosticView;
use crate::renderer::Renderer;
use crate::scene::{Quality, catalogue, limits};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Glow {
    Noir,
    Low,
    /// As the scene has it.
    #[default]
    Soft,
    Bright,
}

impl Glow {
    pub const ALL: [Self; 4] = [Self::Noir, Self::Low, Self::Soft, Self::Bright];

    pub fn name(self) -> &'static str {
        ["noir", "low", "soft", "bright"][self as usize]
    }

    pub fn bloom(self, scenes_own: f64) -> f64 {
        [0.0, 0.4 * scenes_own, scenes_own, (2.0 * scenes_own + 0.06).min(1.0)][self as usize]
    }
}

#[derive(Default)]
pub struct Controls {
    pub seconds: f64,
    pub paused: bool,
    /// Playback runs at 2 to the power of this.
    pub speed_stops: i32,
    pub rig: Rig,
    pub hand: Hand,
    pub view: Option<DiagnosticView>,
    pub glow: Glow,
    pub mixer: Mixer,
    pub quality: Quality,
    /// Per cent of the window's sides, or `None` to have it chosen.
    pub render_scale: Option<u32>,
    pub barriers: BarrierMode,
    pub queues: QueueMode,
    pub present_mode: PresentMode,
    pub panels_hidden: bool,
    pub frame_panel_open: bool,
    pub tracks_open: bool,
    pub browser_open: bool,
    pub inspector_open: bool,
    pub help_open: bool,
    pub change: Option<Change>,
    pub wants_save: bool,
    pub wants_screenshot: bool,
    pub wants_to_quit: bool,
}

impl Controls {
    pub fn works_while_typing(key: Key<&str>, has_control: bool) -> bool {
        key == Key::Named(NamedKey::F12) || (has_control && matches!(key, Key::Character("s" | "S" | "q" | "Q")))
    }

    pub fn press(&mut self, key: Key<&str>, has_control: bool, open: &LoadedScene) {
        match key {
            Key::Character("s" | "S") if has_control => {
                (self.wants_save, self.inspector_open, self.panels_hidden) = (true, true, false)
            }
            Key::Character("z" | "Z") if has_control => self.change = Some(Change::Undo),
            Key::Character("q" | "Q") if has_control => self.wants_to_quit = true,
            _ if has_control => {}
            Key::Named(NamedKey::Escape) if self.help_open => self.help_open = false,
            Key::Named(NamedKey::Escape) => self.wants_to_quit = true,
            Key::Named(NamedKey::Space) => (self.seconds, self.paused) = (0.0, false),
            Key::Character("p" | "P") => self.paused ^= true,
            Key::Character("[") => self.speed_stops = (self.speed_stops - 1).max(-5),
            Key::Character("]") => self.speed_stops = (self.speed_stops + 1).min(3),
            Key::Character("v" | "V") => {
                let views = Renderer::views(&open.scene);
                let next = views.iter().position(|view| Some(*view) == self.view).map_or(0, |index| index + 1);
                self.view = views.get(next).copied();
            }
            Key::Character(",") => self.step(-1.0),
            Key::Character(".") => self.step(1.0),
            Key::Character("g" | "G") => self.glow = Glow::ALL[(self.glow as usize + 1) % Glow::ALL.len()],
            Key::Character("l" | "L") => self.tracks_open ^= true,
            Key::Character("n" | "N") => {
                let (scenes, shown) =
                    (catalogue(), if let Some(Change::Open(name)) = &self.change { name } else { &open.name });
                let next = scenes.iter().position(|scene| scene.0 == shown).map_or(0, |index| index + 1);
                self.change = Some(Change::Open(scenes[next % scenes.len()].0.into()));
            }
            Key::Character("r" | "R") => self.rig = Rig::default(),
            Key::Character("c" | "C") => self.rig.is_flying ^= true,
            Key::Character("b" | "B") => self.browser_open ^= true,
            Key::Character("i" | "I") => self.inspector_open ^= true,
            Key::Character("?") | Key::Named(NamedKey::F1) => self.help_open ^= true,
            Key::Character("f" | "F") => self.frame_panel_open ^= true,
            Key::Character("h" | "H") => self.panels_hidden ^= true,
            Key::Character("s" | "S") => self.wants_screenshot |= !self.rig.is_flying,
            Key::Named(NamedKey::F12) => self.wants_screenshot = true,
            Key::Character(digit) => {
                let numbered = |number: usize| Some(Change::Open(catalogue().get(number.checked_sub(1)?)?.0.into()));
                self.change = digit.parse().ok().and_then(numbered).or(self.change.take());
            }
            _ => {}
        }
    }

    fn step(&mut self, frames: f64) {
        (self.seconds, self.paused) = (((self.seconds * 60.0).round() + frames).max(0.0) / 60.0, true);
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
