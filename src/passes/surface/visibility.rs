//! Finds the nearest opaque surface at each pixel, and the tiles that each object shows in.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::cover::{Cover, camera_pipelines};
use super::posed::Posed;
use super::screen::Screen;
use super::thing::Thing;
use crate::gpu::blocks::ClassifyPush;
use crate::gpu::{
    Access, Attachments, Buffer, Commands, Device, FRAGMENT_TESTS, Layout, Load, Pipeline, STORAGE_READ_WRITE, Stage,
    Target, shaders,
};
use crate::passes::RenderView;

pub struct Visibility {
    geometry: BTreeMap<Cover, Pipeline>,
    classify: Pipeline,
}

impl Visibility {
    pub fn new(device: &Rc<Device>, things: &[Option<Thing>]) -> Result<Self> {
        Ok(Self {
            geometry: camera_pipelines(device, things)?,
            classify: Pipeline::compute(device, &shaders::SURFACE_CLASSIFY_COMP)?,
        })
    }

    /// `pixels` are all that the objects can cover.
    pub fn find(
        &self,
        commands: &mut Commands,
        shot: &RenderView,
        screen: &Screen,
        objects: &[Posed],
        pixels: Range<UVec2>,
    ) {
        let (Screen { places, facts, z_buffer, dispatches, tiles, .. }, depth) = (screen, &shot.targets.depth);
        let (tile, lens) = (screen.tile_size(), &shot.camera);
        let covered = pixels.start / tile..(pixels.end + tile - 1) / tile;
        let attached = |target: &Target| {
            target.discard_for(
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            )
        };
        commands.barrier(
            "surface.before-geometry",
            "The images are cleared and the lists emptied once the last lighting has read them. \
             Fragments are tested against the scene's depth.",
            [
                attached(places),
                attached(facts),
                z_buffer.discard_for(
                    FRAGMENT_TESTS,
                    Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                    Layout::DEPTH_ATTACHMENT_OPTIMAL,
                ),
                depth.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
                dispatches.barrier().src(Stage::DRAW_INDIRECT, Access::NONE).dst(Stage::COPY, Access::TRANSFER_WRITE),
            ],
        );
        commands.copy_buffer("surface.empty-lists", &screen.empty.whole(), &dispatches.whole());
        let (colors, area) =
            (&[places.whole(), facts.whole()], covered.start * tile..(covered.end * tile).min(lens.size));
        let into = Attachments { colors, load: Load::Clear, depth: Some(z_buffer.whole()), area };
        commands.render_pass("surface.geometry", into, |pass| {
            // From the nearest, so that the depth test saves the most. The camera's own axes are left-handed.
            for posed in objects.iter().rev() {
                let with = (&self.geometry, posed.thing.cover, &[shot.frame_set, &screen.geometry_set][..]);
                posed.draw(pass, with, (0, lens.axes.determinant() > 0.0), |sphere| lens.sees(sphere));
            }
        });

        commands.barrier(
            "surface.geometry-to-classify",
            "The classification fetches what was drawn, stores its depth, and adds to the emptied lists, \
             whose old tiles the last lighting read.",
            [
                places.sampled_in_compute(),
                facts.sampled_in_compute(),
                depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
                dispatches
                    .barrier()
                    .src(Stage::COPY, Access::TRANSFER_WRITE)
                    .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE),
                tiles
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE),
            ],
        );
        let count = (dispatches.bytes() / size_of::<[u32; 4]>()) as u32;
        let (push, sets) = (
            ClassifyPush {
                lists: screen.lists,
                first_tile: covered.start,
                count,
                is_veil: objects[0].material.is_blended().into(),
            },
            [shot.frame_set, &screen.classify_set],
        );
        commands.dispatch("surface.classify", &self.classify, &sets, &push, 8 * (covered.end - covered.start));
        let listed = |buffer: &Buffer| buffer.barrier().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE);
        commands.barrier(
            "surface.lists-to-dispatch",
            "The device reads each list's length as the size of a dispatch, and that dispatch reads its tiles.",
            [
                listed(dispatches).dst(Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ),
                listed(tiles).dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ),
            ],
        );
    }
}
