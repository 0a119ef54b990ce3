//! The user's camera: one that orbits the scene's target, or one that flies.

use egui::{Key, PointerButton, Response, Ui};
use glam::{DVec2, DVec3};

use super::orbit::Orbit;
use crate::scene::Pose;

/// The keys that fly, each with its way in the camera's axes.
const THRUSTS: [(&[Key], DVec3); 6] = [
    (&[Key::W, Key::ArrowUp], DVec3::Z),
    (&[Key::S, Key::ArrowDown], DVec3::NEG_Z),
    (&[Key::D, Key::ArrowRight], DVec3::X),
    (&[Key::A, Key::ArrowLeft], DVec3::NEG_X),
    (&[Key::E, Key::PageUp], DVec3::Y),
    (&[Key::Q, Key::PageDown], DVec3::NEG_Y),
];

#[derive(Default)]
pub struct Rig {
    pub is_flying: bool,
    orbit: Orbit,
    /// Where a flight has taken the camera. The scene's own no longer moves it.
    flown: Option<Pose>,
    /// The speed is doubled this many times.
    speed_stops: f64,
}

impl Rig {
    /// `own` is the scene's camera.
    pub fn pose(&self, own: Pose) -> Pose {
        self.orbit.apply(self.flown.unwrap_or(own))
    }

    /// `elapsed` is the real time since the last frame.
    pub fn steer(&mut self, ui: &Ui, picture: &Response, own: Pose, elapsed: f64) {
        let drag =
            DVec2::new(picture.drag_delta().x.into(), picture.drag_delta().y.into()) / f64::from(picture.rect.height());
        let wheel = if picture.hovered() { ui.input(|input| input.smooth_scroll_delta.y).into() } else { 0.0 };
        let (base, is_shifted) = (self.flown.unwrap_or(own), ui.input(|input| input.modifiers.shift));
        if self.is_flying {
            let is_typing = ui.ctx().egui_wants_keyboard_input() || ui.input(|input| input.modifiers.command);
            let is_held =
                |keys: &[Key]| ui.input(|input| keys.iter().any(|key| input.key_down(*key) || input.key_pressed(*key)));
            let thrust: DVec3 =
                THRUSTS.iter().filter(|(keys, _)| !is_typing && is_held(keys)).map(|(_, way)| way).sum();
            self.speed_stops = (self.speed_stops + 0.005 * wheel).clamp(-12.0, 12.0);
            self.fly(own, drag, thrust * elapsed * if is_shifted { 4.0 } else { 1.0 });
        } else if picture.dragged_by(PointerButton::Primary) && !is_shifted {
            self.orbit.turn(drag, base);
        } else if picture.dragged() {
            self.orbit.pan(drag, base);
        } else {
            self.orbit.zoom(wheel);
        }
    }

    /// At its first speed the camera takes two seconds to reach its target.
    fn fly(&mut self, own: Pose, drag: DVec2, seconds: DVec3) {
        if self.flown.is_some() && drag == DVec2::ZERO && seconds == DVec3::ZERO {
            return;
        }
        // Looking about is an orbit, carried back to where the camera stood.
        let (pose, mut turn) = (self.pose(own), Orbit::default());
        turn.turn(0.4 * drag, pose);
        let turned = turn.apply(pose);
        let position = pose.position + turned.axes() * seconds * 0.5 * pose.distance() * self.speed_stops.exp2();
        self.flown = Some(Pose { position, target: position + (turned.target - turned.position), ..pose });
        self.orbit = Orbit::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flight_looks_about_on_the_spot_and_goes_where_it_looks() {
        let (own, mut rig) = (Pose { position: DVec3::Z * 4.0, target: DVec3::ZERO, fov_y: 40.0 }, Rig::default());
        rig.fly(own, DVec2::X * std::f64::consts::FRAC_PI_2 / 1.6, DVec3::ZERO);
        assert!(
            rig.pose(own).position.abs_diff_eq(own.position, 1e-9)
                && rig.pose(own).axes().z_axis.abs_diff_eq(DVec3::X, 1e-9)
        );
        rig.fly(own, DVec2::ZERO, DVec3::Z);
        assert!(rig.pose(own).position.abs_diff_eq(DVec3::new(2.0, 0.0, 4.0), 1e-9));
    }
}
