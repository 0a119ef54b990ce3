//! Measures of a frame's work that do not depend on the device, such as BVH nodes visited per ray.
//!
//! Effects report their work through diagnostic views. Those are drawn in frames of their own, so counting costs the
//! timed frames nothing.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Offscreen;
use crate::analysis::profile::PARTICLES_ALIVE;
use crate::assets::output::{Picture, PictureKind};
use crate::renderer::{Renderer, Request};
use crate::scene::Time;

impl Offscreen {
    /// Counts the work of the frame at `time`. The names are those under `counters` in a profile.
    pub fn counters(&mut self, time: Time) -> Result<BTreeMap<String, f64>> {
        let particles_alive = self.count_particles(time)?;
        let mut counters = self.view_counters(time)?;
        counters.insert(PARTICLES_ALIVE.into(), particles_alive as f64);
        Ok(counters)
    }

    /// Draws the frame at `time`, and counts its living particles.
    pub(super) fn count_particles(&mut self, time: Time) -> Result<usize> {
        Ok(self.particles(time)?.iter().map(Vec::len).sum())
    }

    /// The counters that come from diagnostic views.
    pub(super) fn view_counters(&mut self, time: Time) -> Result<BTreeMap<String, f64>> {
        let mut counters = BTreeMap::new();
        let mut count = |name: &str, value: f64| counters.insert(name.to_string(), value);

        // A gem's pixel holds the BVH nodes visited, the triangles tested, and the rays traced.
        if let Some(view) = self.raw_view("nodes", time)? {
            let nodes = view.sum(0);
            let triangles = view.sum(1);
            let rays = view.sum(2);
            let pixels = view.count_positive(2);
            count("gem_pixels", pixels);
            count("nodes_per_ray", nodes / rays.max(1.0));
            count("triangles_per_ray", triangles / rays.max(1.0));
            count("rays_per_path", rays / pixels.max(1.0));
        }
        // A pixel of glass holds the number of segments in its path.
        if let Some(view) = self.raw_view("segments", time)? {
            let pixels = view.count_positive(0);
            count("glass_pixels", pixels);
            count("segments_per_path", view.sum(0) / pixels.max(1.0));
        }
        // A pixel of clouds holds all the samples of its march in red, and those that were lit in blue.
        if let Some(view) = self.raw_view("samples", time)? {
            count("samples_per_ray", view.mean(0));
            count("lit_samples_per_ray", view.mean(2));
        }
        Ok(counters)
    }

    /// Draws the diagnostic view `name`. It returns `None` if the scene has no such view.
    fn raw_view(&mut self, name: &str, time: Time) -> Result<Option<RawView>> {
        let Ok(view) = Renderer::view_named(&self.renderer.loaded().scene, name) else { return Ok(None) };
        let request = Request { view: Some(view), ..Request::at(time) };
        let picture = self.still(request, 1, PictureKind::Linear)?;
        let Picture::Linear(_, pixels) = picture else { unreachable!("a linear picture was asked for") };
        Ok(Some(RawView { pixels }))
    }
}

/// The values of a diagnostic view, before any palette is applied.
struct RawView {
    pixels: Vec<[f32; 4]>,
}

impl RawView {
    fn sum(&self, channel: usize) -> f64 {
        self.pixels.iter().map(|pixel| f64::from(pixel[channel])).sum()
    }

    fn mean(&self, channel: usize) -> f64 {
        self.sum(channel) / self.pixels.len() as f64
    }

    fn count_positive(&self, channel: usize) -> f64 {
        self.pixels.iter().filter(|pixel| pixel[channel] > 0.0).count() as f64
    }
}
