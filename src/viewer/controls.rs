//! What the user has chosen, and the keys that choose it.

use winit::keyboard::{Key, NamedKey};

use super::document::Change;
use super::free_camera::FreeCamera;
use super::lab::LabControls;
use super::mixer::Mixer;
use super::picking::Picking;
use crate::assets::LoadedScene;
use crate::gpu::{BarrierMode, PresentMode, QueueMode};
use crate::renderer::{DiagnosticView, Renderer};
use crate::scene::{Quality, catalogue, limits};

/// Playback runs from 1/32 of real time to 8 times real time.
const MIN_SPEED_STOPS: i32 = -5;
const MAX_SPEED_STOPS: i32 = 3;
/// The keys that step the clock move it by one frame at this rate.
const STEPS_PER_SECOND: f64 = 60.0;

/// How much bloom is shown, relative to the scene's own.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Glow {
    Noir,
    Low,
    #[default]
    Soft,
    Bright,
}

impl Glow {
    pub const ALL: [Self; 4] = [Self::Noir, Self::Low, Self::Soft, Self::Bright];

    pub fn name(self) -> &'static str {
        match self {
            Self::Noir => "noir",
            Self::Low => "low",
            Self::Soft => "soft",
            Self::Bright => "bright",
        }
    }

    /// The bloom to draw with, in a scene that asks for `scene_bloom`.
    pub fn bloom(self, scene_bloom: f64) -> f64 {
        match self {
            Self::Noir => 0.0,
            Self::Low => 0.4 * scene_bloom,
            Self::Soft => scene_bloom,
            Self::Bright => (2.0 * scene_bloom + 0.06).min(1.0),
        }
    }

    fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

/// A key that has just gone down.
#[derive(Clone)]
pub struct KeyPress<'a> {
    pub key: Key<&'a str>,
    /// Whether Ctrl is held, or Cmd on macOS.
    pub has_command: bool,
}

impl KeyPress<'_> {
    /// Whether the key acts even while a text box has the focus. Those that save and quit do.
    pub fn works_while_typing(&self) -> bool {
        let saves_or_quits = self.has_command && matches!(self.key, Key::Character("s" | "S" | "q" | "Q"));
        saves_or_quits || self.key == Key::Named(NamedKey::F12)
    }
}

/// All that the keys and the panels set, and that the session then follows.
#[derive(Default)]
pub struct Controls {
    /// The time on the scene's clock.
    pub seconds: f64,
    pub paused: bool,
    /// The speed of playback is doubled this many times.
    pub speed_stops: i32,

    pub camera: FreeCamera,
    pub picking: Picking,

    /// The diagnostic view that is shown in place of the picture.
    pub view: Option<DiagnosticView>,
    pub glow: Glow,
    pub mixer: Mixer,
    pub quality: Quality,
    /// The render scale in per cent of the window's sides, or `None` for dynamic resolution.
    pub render_scale: Option<u32>,
    pub barriers: BarrierMode,
    pub queues: QueueMode,
    pub present_mode: PresentMode,
    pub lab: LabControls,

    pub panels_hidden: bool,
    pub frame_panel_open: bool,
    pub tracks_open: bool,
    pub browser_open: bool,
    pub inspector_open: bool,
    pub help_open: bool,

    /// The change of scene that the next frame starts with.
    pub change: Option<Change>,
    pub wants_save: bool,
    pub wants_screenshot: bool,
    pub wants_to_quit: bool,
}

impl Controls {
    /// Acts on a key. `loaded` is the open scene.
    pub fn press(&mut self, press: KeyPress, loaded: &LoadedScene) {
        if press.has_command {
            self.press_shortcut(press.key);
            return;
        }
        match press.key {
            Key::Named(NamedKey::Escape) if self.help_open => self.help_open = false,
            Key::Named(NamedKey::Escape) => self.wants_to_quit = true,

            Key::Named(NamedKey::Space) => self.play_from_the_start(),
            Key::Character("p" | "P") => self.paused = !self.paused,
            Key::Character("[") => self.speed_stops = (self.speed_stops - 1).max(MIN_SPEED_STOPS),
            Key::Character("]") => self.speed_stops = (self.speed_stops + 1).min(MAX_SPEED_STOPS),
            Key::Character(",") => self.step_clock(-1.0),
            Key::Character(".") => self.step_clock(1.0),

            Key::Character("r" | "R") => self.camera = FreeCamera::default(),
            Key::Character("c" | "C") => self.camera.is_flying = !self.camera.is_flying,
            Key::Character("v" | "V") => self.show_next_view(loaded),
            Key::Character("g" | "G") => self.glow = self.glow.next(),

            Key::Character("l" | "L") => self.tracks_open = !self.tracks_open,
            Key::Character("b" | "B") => self.browser_open = !self.browser_open,
            Key::Character("i" | "I") => self.inspector_open = !self.inspector_open,
            Key::Character("f" | "F") => self.frame_panel_open = !self.frame_panel_open,
            Key::Character("h" | "H") => self.panels_hidden = !self.panels_hidden,
            Key::Character("?") | Key::Named(NamedKey::F1) => self.toggle_help(),

            // In flight, this key moves the camera backwards.
            Key::Character("s" | "S") if !self.camera.is_flying => self.wants_screenshot = true,
            Key::Named(NamedKey::F12) => self.wants_screenshot = true,

            Key::Character("n" | "N") => self.open_next_built_in(loaded),
            Key::Character(text) => {
                if let Ok(number @ 1..) = text.parse::<usize>() {
                    self.open_built_in(number - 1);
                }
            }
            _ => {}
        }
    }

    /// Acts on a key that is pressed with Ctrl or Cmd.
    fn press_shortcut(&mut self, key: Key<&str>) {
        match key {
            Key::Character("s" | "S") => {
                // The inspector does the saving, and may have to ask a question first.
                self.wants_save = true;
                self.inspector_open = true;
                self.panels_hidden = false;
            }
            Key::Character("z" | "Z") => self.change = Some(Change::Undo),
            Key::Character("q" | "Q") => self.wants_to_quit = true,
            _ => {}
        }
    }

    /// The list of keys is how a user learns to bring hidden panels back, so opening it does that too.
    fn toggle_help(&mut self) {
        self.help_open = self.panels_hidden || !self.help_open;
        self.panels_hidden = false;
    }

    /// After the scene's last view comes the picture again.
    fn show_next_view(&mut self, loaded: &LoadedScene) {
        let views = Renderer::views(&loaded.scene);
        let current = views.iter().position(|view| Some(*view) == self.view);
        let next = current.map_or(0, |index| index + 1);
        self.view = views.get(next).copied();
    }

    fn open_next_built_in(&mut self, loaded: &LoadedScene) {
        // The key may be pressed several times within one frame, so a scene that is about to open counts as open.
        let current_name = match &self.change {
            Some(Change::Open(name)) => name,
            _ => &loaded.name,
        };
        let names: Vec<&str> = catalogue().into_iter().map(|(name, _)| name).collect();
        let current = names.iter().position(|name| name == current_name);
        let next = current.map_or(0, |index| (index + 1) % names.len());
        self.change = Some(Change::Open(names[next].into()));
    }

    fn open_built_in(&mut self, index: usize) {
        if let Some((name, _)) = catalogue().get(index) {
            self.change = Some(Change::Open(name.to_string()));
        }
    }

    /// Whether a panel is shown that takes room from the picture.
    pub fn has_open_dock(&self) -> bool {
        let is_any_open = self.browser_open || self.frame_panel_open || self.inspector_open || self.help_open;
        is_any_open && !self.panels_hidden
    }

    /// Forgets what makes sense only in the scene that was open before.
    pub fn reset_for_new_scene(&mut self) {
        self.seconds = 0.0;
        self.camera = FreeCamera::default();
        self.view = None;
        self.mixer = Mixer::default();
        self.lab.restore_all();
    }

    fn play_from_the_start(&mut self) {
        self.seconds = 0.0;
        self.paused = false;
    }

    /// Pauses, and moves the clock by a whole number of frames from the nearest one.
    fn step_clock(&mut self, frames: f64) {
        let frame = (self.seconds * STEPS_PER_SECOND).round() + frames;
        self.seconds = frame.max(0.0) / STEPS_PER_SECOND;
        self.paused = true;
    }

    /// The seconds that pass on the scene's clock in one second of real time.
    pub fn speed(&self) -> f64 {
        f64::from(self.speed_stops).exp2()
    }

    /// Lets `elapsed_seconds` of real time pass, in a scene that starts again after `duration`.
    pub fn advance_clock(&mut self, elapsed_seconds: f64, duration: Option<f64>) {
        if !self.paused {
            self.seconds = (self.seconds + elapsed_seconds * self.speed()) % duration.unwrap_or(limits::SECONDS);
        }
    }
}
