//! The pointer, where it touches bubbles and jelly.

use glam::DVec2;

use crate::physics::replay::Ray;
use crate::renderer::Renderer;
use crate::scene::Pose;
use crate::world::Camera;

/// Places run from -1 to 1 across the picture, and upwards.
#[derive(Default)]
pub struct Hand {
    /// A press that the scene has not been told of. It may be over within one frame.
    pressed: Option<DVec2>,
    held: Option<DVec2>,
    has_touched: bool,
}

impl Hand {
    pub fn watch(&mut self, ui: &egui::Ui, picture: &egui::Response) {
        let place = picture.interact_pointer_pos().map(|at| {
            let off = 2.0 * (at - picture.rect.center()) / picture.rect.size();
            DVec2::new(off.x.into(), (-off.y).into())
        });
        let (is_new, is_down) = ui.input(|input| (input.pointer.primary_pressed(), input.pointer.primary_down()));
        (self.pressed, self.held) = (place.filter(|_| is_new), place.filter(|_| is_down));
    }

    /// A drag that started on something does not move the camera.
    pub fn is_busy(&self) -> bool {
        self.has_touched
    }

    pub fn act(&mut self, renderer: &mut Renderer, pose: &Pose) {
        let lens = Camera::new(pose, renderer.size());
        let ray = |place: DVec2| Ray {
            origin: lens.eye,
            direction: lens.axes * (place * lens.tan_half_fov).extend(1.0).normalize(),
        };
        if let Some(place) = self.pressed.take() {
            self.has_touched = renderer.press(ray(place));
        }
        renderer.drag(self.held.map(ray));
        self.has_touched &= self.held.is_some();
    }
}
