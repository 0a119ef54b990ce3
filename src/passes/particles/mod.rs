//! Particles: simulated on the compute queue, and handed to the graphics queue as sprites.
//!
//! `ranges` gives each emitter its slots in the buffers, and `simulation` steps them, among the objects of
//! `scene_tables` where they meet any. `batches` plans a view's draws, `preparation` finds what they share, and
//! `drawing` sends each batch down its path: `rasteriser`, `smoke`, `half_resolution`, `splat` or `distortion`.

mod batches;
mod constants;
mod curves;
mod distortion;
mod drawing;
mod fixed_point;
mod half_resolution;
mod pipelines;
mod preparation;
mod quantiles;
mod ranges;
mod rasteriser;
mod scene_tables;
mod simulation;
mod smoke;
mod smoke_sums;
mod splat;
mod splat_bins;
mod sprites;
mod state;
mod style;
mod textures;
mod views;

use std::rc::Rc;

use anyhow::Result;
pub use batches::Muted;
use batches::{DrawBatch, DrawContext, DrawPath, PathRules};
use drawing::Drawing;
use ranges::{EmitterRange, SlotLayout};
use simulation::Simulation;
use sprites::SpriteBuffer;
pub(crate) use views::VIEWS;

use super::{RenderView, Targets};
use crate::assets::LoadedScene;
use crate::gpu::blocks::Sprite;
use crate::gpu::{Access, Commands, Device, Frames, PerFrame, Queue, Signal, Stage};
use crate::scene::{Quality, Time};
use crate::world::{PerView, World};

/// All the particle layers of a scene.
pub(crate) struct Particles {
    ranges: Vec<Rc<EmitterRange>>,
    layout: SlotLayout,
    rules: PathRules,
    simulation: Simulation,
    /// The next frame's simulation fills one buffer while the other is drawn. It discards what was there, so
    /// ownership never has to go back to the compute queue.
    sprites: PerFrame<SpriteBuffer>,
    /// The stages that this frame's sprites were made visible to.
    reader_stages: Stage,
    /// What each view draws, as `acquire` has planned it.
    batches: PerView<Vec<DrawBatch>>,
    drawing: Drawing,
    /// The end of the batch that uploaded what particles meet. It is kept until the compute queue has waited for it.
    load_signal: Option<Signal>,
}

impl Particles {
    /// Returns `None` for a scene without layers.
    pub fn new(commands: &mut Commands, world: &World, quality: Quality, targets: &Targets) -> Result<Option<Self>> {
        let scene = &world.loaded.scene;
        let ranges = EmitterRange::all_of(&world.loaded);
        if ranges.is_empty() {
            return Ok(None);
        }
        let device = commands.gpu();
        let layout = SlotLayout::exact(&ranges);
        Ok(Some(Self {
            sprites: SpriteBuffer::per_frame(&device, &layout)?,
            simulation: Simulation::new(&device, world, &ranges, &layout)?,
            drawing: Drawing::new(commands, scene, &ranges, quality, targets)?,
            reader_stages: Stage::NONE,
            batches: PerView::default(),
            load_signal: None,
            ranges,
            layout,
            rules: PathRules::new(&device.adapter, quality),
        }))
    }

    /// Takes the edit that `world` has taken. Returns false if the particles must be built anew, which is so when the
    /// number of layers has changed, or a layer needs a draw pipeline or a buffer that was not built.
    pub fn update(&mut self, commands: &mut Commands, earlier: &LoadedScene, world: &World) -> Result<bool> {
        let edited = &world.loaded;
        let ranges = EmitterRange::all_of(edited);
        let meeting_scene = |ranges: &[Rc<EmitterRange>]| -> Vec<usize> {
            (0..ranges.len()).filter(|index| ranges[*index].meets_scene).collect()
        };
        let has_same_buffers = meeting_scene(&ranges) == meeting_scene(&self.ranges);
        if !has_same_buffers || !self.drawing.can_draw(&edited.scene, &ranges, self.rules.quality) {
            return Ok(false);
        }
        let device = commands.gpu();
        if !self.layout.has_room_for(&ranges) {
            self.layout = self.layout.grown_for(&ranges);
            self.sprites = SpriteBuffer::per_frame(&device, &self.layout)?;
            self.simulation.reallocate(&device, &ranges, &self.layout)?;
        }
        let has_same_spells = earlier.scene.spells == edited.scene.spells;
        let has_same_objects = earlier.written.objects == edited.written.objects;
        let reads_objects = ranges.iter().chain(&self.ranges).any(|range| range.reads_objects);
        if reads_objects && !(has_same_spells && has_same_objects) {
            self.simulation.set_world(&device, world)?;
        }
        self.simulation.set_emitters(&device, &ranges)?;
        if !has_same_spells {
            self.drawing.upload_curves(commands, &edited.scene)?;
        }
        // All else reaches the shaders as push constants, which each frame makes from the ranges.
        self.ranges = ranges;
        Ok(true)
    }

    /// Whether it holds on to anything of the world that it was built for.
    pub fn reads_objects(&self) -> bool {
        self.ranges.iter().any(|range| range.reads_objects)
    }

    /// Has the compute queue wait for a batch of the graphics queue that wrote the BVHs or the surface cache.
    pub fn wait_for_load(&mut self, loaded: Signal) {
        self.load_signal = Some(loaded);
    }

    /// Makes the images and sets anew for other targets.
    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.drawing.resize(device, targets)
    }

    /// Makes the next frame replay the simulation, whatever its buffers hold.
    pub fn forget_state(&mut self) {
        self.simulation.forget_state();
    }

    /// Steps to `time` and writes this frame's sprites.
    pub fn simulate(&mut self, commands: &mut Commands, world: &World, time: Time) -> Result<()> {
        if let Some(load_signal) = self.load_signal.take()
            && commands.queue() == Queue::Compute
        {
            commands.wait_for(load_signal, Stage::COMPUTE_SHADER);
        }
        let sprites = &self.sprites[commands.frames.slot()];
        self.simulation.advance(commands, world, &self.ranges, time)?;
        self.simulation.interpolate(commands, &self.ranges, &sprites.output_sets, time);
        if commands.queue() == Queue::Compute {
            commands.barrier(
                "particles.release",
                "The compute family makes the sprites available and gives them up. The other half names the reader.",
                [sprites
                    .buffer
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .transfer(Queue::Compute, Queue::Graphics)],
            );
        }
        Ok(())
    }

    /// Plans the draws of `views`, and takes over the sprites for them.
    /// `simulated` is the signal of the batch that `simulate` went into.
    pub fn acquire(&mut self, commands: &mut Commands, simulated: Signal, views: &[&RenderView], muted: Muted) {
        for view in views {
            self.batches[view.slot] = batches::plan(&self.ranges, view, self.rules, muted);
        }
        self.reader_stages = self.stages_that_read_sprites(views);
        let sprites = &self.sprites[commands.frames.slot()].buffer;
        if commands.frames.has_compute_queue() {
            // An acquire belongs to no stage, so nothing narrower would order it after the release.
            commands.wait_for(simulated, Stage::ALL_COMMANDS);
            commands.barrier(
                "particles.acquire",
                "The graphics family takes the sprites, and makes them visible to the shaders that draw them.",
                [sprites
                    .barrier()
                    .dst(self.reader_stages, Access::SHADER_SAMPLED_READ)
                    .transfer(Queue::Compute, Queue::Graphics)],
            );
        } else {
            commands.barrier(
                "particles.sprites-to-draw",
                "The shaders that draw fetch the sprites that the interpolation stored.",
                [sprites
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(self.reader_stages, Access::SHADER_SAMPLED_READ)],
            );
        }
    }

    fn stages_that_read_sprites(&self, views: &[&RenderView]) -> Stage {
        let mut stages = Stage::NONE;
        for view in views {
            // The depths of the refraction source's slabs and of the smoke's slices are found in compute.
            if view.targets.refraction_source.is_some() {
                stages |= Stage::COMPUTE_SHADER;
            }
            for batch in &self.batches[view.slot] {
                if batch.path == DrawPath::Splat || batch.path.is_smoke() {
                    stages |= Stage::COMPUTE_SHADER;
                }
                // The refraction source is rasterised, even from a batch that the picture splats.
                if batch.path != DrawPath::Splat || view.targets.refraction_source.is_some() {
                    stages |= Stage::VERTEX_SHADER;
                }
            }
        }
        // A frame that draws no sprite still needs a stage for `read_back` to chain from.
        if stages == Stage::NONE { Stage::VERTEX_SHADER } else { stages }
    }

    /// Finds the light and the smoke that a view's sprites are in. If the scene has transmissive objects, it also draws
    /// the sprites at half resolution for those to refract. It must come before `draw` in each view.
    pub fn prepare(&mut self, commands: &mut Commands, view: &RenderView) {
        let batches = &self.batches[view.slot];
        let context = DrawContext::new(view, &self.sprites[view.frame_slot()], batches);
        self.drawing.prepare(commands, &context, &self.ranges, batches);
    }

    /// Draws the sprites over the finished scene.
    pub fn draw(&self, commands: &mut Commands, view: &RenderView) -> Result<()> {
        let batches = &self.batches[view.slot];
        let context = DrawContext::new(view, &self.sprites[view.frame_slot()], batches);
        self.drawing.draw(commands, &context, batches)
    }

    /// Reads back the sprites that this frame has drawn at `time`, layer by layer, with positions in the world.
    /// It waits for the GPU, so it is for counters and tests.
    pub fn read_back(&self, frames: &mut Frames, time: Time) -> Result<Vec<Vec<Sprite>>> {
        self.sprites[frames.slot()].read_back(frames, &self.ranges, &self.layout, self.reader_stages, time)
    }
}
