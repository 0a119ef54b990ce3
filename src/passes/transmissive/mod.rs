//! What the transmissive effects share: gems, glass, lava, water, foil, bubbles and jelly.
//!
//! Their objects are drawn from back to front. A compute shader shades each into the transmission target while it
//! samples the scene drawn so far. The result is then composited into that scene, where the next object finds it.
//! Bodies that find each other by rays form a run, which shares the target and one composite. Those of a run that need
//! the same pipeline form a batch, which shares one dispatch. An effect supplies only the shading, through
//! [`TransmissiveEffect`].

mod batches;
mod context;
mod depth_layers;
mod effect;
mod layer_atlas;
mod object_table;
mod parked_traces;
mod prevalence;
mod target;
mod tile_list;

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use batches::Batch;
pub(crate) use batches::{ClearBody, Run, Spectrum};
pub(crate) use context::{DrawContext, LoadContext, TracePasses, bvh_steps_per_ray};
pub(crate) use depth_layers::DepthLayers;
pub(crate) use effect::{TransmissiveEffect, padding_to_reach};
use object_table::ObjectTable;
pub(crate) use object_table::half_size;
pub(crate) use prevalence::Prevalence;
use target::TransmissionTarget;
use tile_list::TileList;

use super::{RenderView, Targets, scene_constants};
use crate::assets::LoadedScene;
use crate::gpu::{Commands, Constants, Device, Frames};
use crate::scene::{Material, Quality};
use crate::world::{DrawOrder, Placement, World, has_neighbours};

/// The images, tables and constants with which every transmissive object is drawn.
pub(crate) struct TransmissivePass {
    /// The specialization constants of the scene, and those of the includes in `glsl/transmissive`.
    constants: Constants,
    target: TransmissionTarget,
    tiles: TileList,
    stone_count: usize,
    /// Whether rays that leave a clear body may go on as paths through the scene.
    has_paths: bool,
    table: ObjectTable,
    /// The objects that something may have reached into so far.
    entered: BTreeSet<usize>,
    /// `None` if every transmissive object is ray traced.
    depth_layers: Option<DepthLayers>,
}

impl TransmissivePass {
    pub fn new(device: &Rc<Device>, loaded: &LoadedScene, targets: &Targets) -> Result<Self> {
        let row_count = count_instances(loaded, |material| !material.uses_visibility_buffer());
        let stone_count = count_instances(loaded, |material| matches!(material, Material::Gem(_)));
        let has_paths = has_neighbours(loaded) && loaded.scene.uses(Material::is_clear);
        let tiles = TileList::new(device, targets.color.extent(), stone_count, has_paths)?;
        let constants = scene_constants(&loaded.scene)
            .offering("PARKS_LONG_PATHS", tiles.parked.capacity > 0)
            .offering("HAS_NEIGHBOURS", has_neighbours(loaded))
            .offering("HAS_PARTICLES", targets.refraction_source.is_some())
            .offering("HAS_ONE_OBJECT", row_count == 1);
        Ok(Self {
            constants,
            target: TransmissionTarget::new(device, targets, &tiles)?,
            tiles,
            stone_count,
            has_paths,
            table: ObjectTable::new(device, row_count)?,
            entered: BTreeSet::new(),
            depth_layers: DepthLayers::new(device, loaded, targets.color.extent())?,
        })
    }

    pub fn load_context<'a>(&'a self, world: &'a World, quality: Quality) -> LoadContext<'a> {
        LoadContext { world, quality, depth_layers: self.depth_layers.as_ref() }
    }

    /// Makes the images anew. Returns the new depth layers, if there are any, which effects must then bind.
    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<Option<&DepthLayers>> {
        self.tiles = TileList::new(device, targets.color.extent(), self.stone_count, self.has_paths)?;
        self.target.resize(device, targets, &self.tiles)?;
        if let Some(depth_layers) = &mut self.depth_layers {
            depth_layers.resize(device, targets.color.extent())?;
        }
        Ok(self.depth_layers.as_ref())
    }

    /// Batches the transmissive runs of a view, and writes their objects into its table.
    pub fn arrange<'a>(
        &mut self,
        frames: &mut Frames,
        view: &RenderView,
        world: &World,
        order: &'a DrawOrder<'a>,
        describe: impl Fn(&Placement) -> Option<ClearBody>,
    ) -> Vec<Run<'a>> {
        let mut runs = Vec::new();
        let mut row_count = 0;
        for run in order.sorted_runs().filter(|run| !run[0].material.uses_visibility_buffer()) {
            runs.push(Run::new(run, row_count, view.camera.size, &describe));
            row_count += run.len() as u32;
        }
        for batch in runs.iter().flat_map(|run| &run.batches).filter(|batch| !batch.bodies.is_empty()) {
            self.look_for_inclusions(world, batch);
        }
        self.table.write(frames, view, world, order, &runs, &self.entered);
        runs
    }

    /// Notes each object that something may reach into, so that the rays inside it look for that. An object stays
    /// noted, since looking is never wrong, and this search takes time.
    fn look_for_inclusions(&mut self, world: &World, batch: &Batch) {
        for &&Placement { object, instance, material, .. } in &batch.placements {
            let is_in_question = material.traces_the_scene() && !self.entered.contains(&object);
            if is_in_question && world.may_have_inclusions(object, instance) {
                self.entered.insert(object);
            }
        }
    }

    /// Starts a run. Clear bodies store only where they are the nearest, so the target is emptied for them.
    pub fn begin_run(&mut self, commands: &mut Commands, view: &RenderView, run: &Run) {
        if run.batches[0].placements[0].material.is_clear() {
            self.target.clear(commands, view, run.pixels.clone());
        }
    }

    /// Has `effect` shade one batch of the run.
    pub fn shade(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        batch: &Batch,
        effect: &mut dyn TransmissiveEffect,
    ) -> Result<()> {
        let variant = batch.bodies.first().map(|body| body.variant.clone()).unwrap_or_default();
        let mut context = DrawContext {
            view,
            batch,
            placement: batch.placements[0],
            constants: &self.constants.clone().offering_all(&variant),
            world,
            target: &mut self.target,
            tiles: &self.tiles,
            table: &self.table,
            depth_layers: self.depth_layers.as_ref(),
        };
        effect.draw(commands, &mut context)
    }

    /// Composites the run into the scene.
    pub fn end_run(&mut self, commands: &mut Commands, view: &RenderView, run: &Run) -> Result<()> {
        let mut constants = self.constants.clone();
        // Bubbles store no depth for the air to be laid in front of, and may cover the whole screen.
        if let Material::Bubbles(_) = run.batches[0].placements[0].material {
            constants = constants.with("HAS_SKY", false);
        }
        self.target.composite(commands, view, &constants, run.pixels.clone())
    }
}

fn count_instances(loaded: &LoadedScene, is_counted: impl Fn(&Material) -> bool) -> usize {
    let objects = loaded.scene.objects.iter().zip(&loaded.instances);
    objects.filter(|(object, _)| is_counted(&object.material)).map(|(_, instances)| instances.len()).sum()
}
