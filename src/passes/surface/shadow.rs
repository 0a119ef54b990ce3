//! The sun's shadow map, which is drawn anew in every frame.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use glam::{DAffine3, UVec2};

use super::cascades::Cascades;
use super::cover::{Cover, sun_pipelines};
use super::posed::Posed;
use super::thing::Thing;
use crate::assets::{Aabb, LoadedScene};
use crate::geometry::Sphere;
use crate::gpu::{
    Access, Attachments, Commands, DEPTH_FORMAT, Device, FRAGMENT_TESTS, Image, ImageUsage, Layout, Load, Pipeline,
    Target,
};
use crate::passes::{Camera, RenderView};
use crate::scene::Quality;
use crate::scene::{Shadows, Time};

pub struct ShadowMap {
    /// The four cascades, two by two.
    pub image: Target,
    distance: Option<f64>,
    pipelines: BTreeMap<Cover, Pipeline>,
}

impl ShadowMap {
    pub fn new(
        device: &Rc<Device>,
        shadows: &Shadows,
        things: &[Option<Thing>],
        quality: Quality,
        picture: UVec2,
    ) -> Result<Self> {
        // About as many texels as the picture has pixels along a side. A small window may be enlarged later.
        let fitting = (quality.pick([0.5, 0.75, 1.0, 2.0]) * f64::from(picture.max_element().max(512))) as u32;
        let side = shadows.resolution.unwrap_or(fitting.next_multiple_of(64).min(4096));
        let usage = ImageUsage::DEPTH_STENCIL_ATTACHMENT | ImageUsage::SAMPLED;
        Ok(Self {
            image: Target::new(Image::new(device, "surface.shadow-map", UVec2::splat(2 * side), DEPTH_FORMAT, usage)?),
            distance: shadows.distance,
            pipelines: sun_pipelines(device, things)?,
        })
    }

    pub fn arrange(&self, loaded: &LoadedScene, things: &[Option<Thing>], time: Time, lens: &Camera) -> Cascades {
        let enclose = |(index, thing): (usize, &Option<Thing>)| {
            let (object, Aabb { centre: middle, half_extent }) = (&loaded.scene.objects[index], loaded.bounds[index]);
            let (thing, transform): (_, DAffine3) =
                (thing.as_ref().filter(|_| object.casts_shadow())?, object.transform(time));
            let radius = (transform.matrix3 * half_extent).length() + thing.lift(transform.matrix3);
            Some(Sphere { centre: transform.transform_point3(middle), radius: radius.max(1e-9) })
        };
        let casters =
            things.iter().enumerate().filter_map(enclose).reduce(Sphere::union).expect("something casts a shadow");
        let sunward = loaded.scene.sunward(time).expect("shadows have a sun");
        Cascades::new(sunward, casters, lens, self.distance, self.image.extent().x / 2)
    }

    pub fn draw(&self, commands: &mut Commands, shot: &RenderView, cascades: &Cascades, casters: &[Posed]) {
        commands.barrier(
            "surface.reuse-shadow-map",
            "The map is cleared, once the frame before has been lit by it.",
            [self.image.discard_for(
                FRAGMENT_TESTS,
                Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_ATTACHMENT_OPTIMAL,
            )],
        );
        let (side, area) = (self.image.extent().x / 2, UVec2::ZERO..self.image.extent());
        let into = Attachments { colors: &[], load: Load::Clear, depth: Some(self.image.whole()), area };
        commands.render_pass("surface.shadows", into, |pass| {
            for (index, square) in (0..).zip(&cascades.squares) {
                let corner = side * UVec2::new(index % 2, index / 2);
                pass.viewport(corner..corner + side);
                let is_seen = |sphere: Sphere| {
                    let across =
                        (cascades.axes.transpose() * (sphere.centre + shot.camera.eye)).truncate() - square.centre;
                    across.abs().max_element() <= square.reach + sphere.radius
                };
                for posed in casters {
                    // The map's rows run the other way from a picture's.
                    posed.draw(
                        pass,
                        (&self.pipelines, posed.thing.cover.for_sun(), &[shot.frame_set]),
                        (index, true),
                        is_seen,
                    );
                }
            }
        });
        commands.barrier(
            "surface.shadow-map-to-light",
            "All that the sun lights samples the depths that were just drawn.",
            [self.image.sampled_in_compute()],
        );
    }
}
