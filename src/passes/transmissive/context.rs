//! What a transmissive effect is given when it is built, and when it draws a batch.

use anyhow::Result;

use super::batches::Batch;
use super::depth_layers::DepthLayers;
use super::object_table::{MAX_BOXES, ObjectTable};
use super::prevalence::Prevalence;
use super::target::TransmissionTarget;
use super::tile_list::{PIXELS_PER_TILE, TILE_SIDE, TileList, area, max_entries};
use crate::gpu::blocks::{ListTilesPush, TracePush};
use crate::gpu::{Access, Commands, Constants, DescriptorSet, Pipeline, STORAGE_READ_WRITE, Workload};
use crate::passes::{DiagnosticView, RenderView};
use crate::scene::{Material, Quality};
use crate::world::{Placement, World};

/// An estimate of the steps that one screen-space trace takes.
const SCREEN_TRACE_STEPS: u64 = 128;

/// What a dispatch of `glsl/transmissive/trace_tiles.glsl` does.
#[derive(Clone, Copy)]
enum TraceTask {
    TraceWhole,
    TraceAndPark,
    ResumeParked,
}

/// What an effect is built from.
pub(crate) struct LoadContext<'a> {
    pub world: &'a World,
    pub quality: Quality,
    pub(super) depth_layers: Option<&'a DepthLayers>,
}

impl LoadContext<'_> {
    /// The indices of the objects that have a kind of material.
    pub fn objects_of(&self, is_of_kind: impl Fn(&Material) -> bool) -> Vec<usize> {
        let objects = &self.world.loaded.scene.objects;
        (0..objects.len()).filter(|index| is_of_kind(&objects[*index].material)).collect()
    }

    /// `CONVEX_BODIES` of `glsl/transmissive/traced_body.glsl`, for an effect that draws these objects.
    pub fn convex_among(&self, objects: &[usize]) -> Prevalence {
        Prevalence::among(objects, |object| self.world.loaded.meshes[object].surface.convex)
    }

    /// The depth layers, which only the effect of a rasterised material may ask for.
    pub fn depth_layers(&self) -> &DepthLayers {
        self.depth_layers.expect("a scene with a rasterised transmissive object has depth layers")
    }
}

/// The passes that trace a batch of clear bodies.
pub(crate) struct TracePasses<'a> {
    pub list_name: &'static str,
    /// Its shader includes `glsl/transmissive/list_tiles.glsl`.
    pub list: &'a Pipeline,
    pub trace_name: &'static str,
    pub resume_name: &'static str,
    /// Its shader includes `glsl/transmissive/trace_tiles.glsl`.
    pub trace: &'a Pipeline,
    /// Set 3 of both pipelines.
    pub effect_set: &'a DescriptorSet,
    /// The effect's diagnostic views.
    pub views: &'a [DiagnosticView],
}

/// One batch in one view, and the shared resources with which it is shaded.
pub(crate) struct DrawContext<'a> {
    pub view: &'a RenderView<'a>,
    pub batch: &'a Batch<'a>,
    /// The batch's first object. It is the only one, unless the effect has described it as a clear body.
    pub placement: &'a Placement<'a>,
    /// The specialization constants of the shared includes. An effect adds its own to these.
    pub constants: &'a Constants,
    pub(super) world: &'a World,
    pub(super) target: &'a mut TransmissionTarget,
    pub(super) tiles: &'a TileList,
    pub(super) table: &'a ObjectTable,
    pub(super) depth_layers: Option<&'a DepthLayers>,
}

impl<'a> DrawContext<'a> {
    /// The first object's row of the object table.
    pub fn first_row(&self) -> u32 {
        self.batch.first_row
    }

    /// Rasterises the batch into the depth layers. Returns set 3 for a shader that binds nothing else there.
    pub fn draw_depth_layers(&self, commands: &mut Commands) -> &'a DescriptorSet {
        let layers = self.depth_layers.expect("a scene with a rasterised transmissive object has depth layers");
        layers.draw(commands, self.view, self.world, self.batch);
        layers.set()
    }

    /// Records the barrier before a dispatch that stores to every pixel of the object's rectangle.
    pub fn begin_shading(&self, commands: &mut Commands) {
        self.target.begin_shading(commands, self.view);
    }

    /// Takes the place of [`Self::begin_shading`] for an effect that stores to only some of the object's pixels.
    pub fn begin_sparse_shading(&mut self, commands: &mut Commands) {
        self.target.clear(commands, self.view, self.batch.pixels.clone());
        commands.barrier(
            "transmissive.clear-to-shading",
            "The shading stores over the clear.",
            self.target.for_next_shader(Access::SHADER_STORAGE_WRITE),
        );
    }

    /// Takes its place for a clear body, which shares the target with the others of its run.
    pub fn begin_shading_among_others(&mut self, commands: &mut Commands) {
        commands.barrier(
            "transmissive.between-bodies",
            "This body loads the depth that the clear and the other bodies have stored, and stores where it is nearer.",
            self.target.for_next_shader(STORAGE_READ_WRITE),
        );
    }

    /// Lists the tiles that a batch of clear bodies covers, and traces them all in one dispatch.
    pub fn trace_covered_tiles(&mut self, commands: &mut Commands, passes: TracePasses) -> Result<()> {
        let Batch { bodies, placements, .. } = self.batch;
        let invocations_per_pixel = bodies[0].invocations_per_pixel;
        let body_steps = bodies.iter().map(|body| body.steps).max().unwrap_or(0);
        let steps_per_tile = PIXELS_PER_TILE * u64::from(invocations_per_pixel) * self.workload(body_steps).steps_each;
        let rows = self.batch.rows();
        // A diagnostic view counts the work of each invocation, so there a path stays where it began.
        let parks = self.tiles.parked.capacity > 0 && self.path_steps() > 0 && self.view.diagnostic.is_none();
        let push = self.trace_push(&passes, if parks { TraceTask::TraceAndPark } else { TraceTask::TraceWhole });

        for tiles in self.tiles.cut(commands, self.batch, steps_per_tile) {
            let max_entries = max_entries(self.batch, &tiles);
            self.tiles.empty(commands, invocations_per_pixel)?;
            let list_push = ListTilesPush { first_tile: tiles.start, first_row: rows.start, end_row: rows.end };
            let rays_each = max_entries.div_ceil(area(&tiles));
            let steps_each = rays_each * bvh_steps_per_ray(self.placement) + placements.len() as u64 / PIXELS_PER_TILE;
            let workload = Workload { invocations: TILE_SIDE * (tiles.end - tiles.start), steps_each };
            commands.dispatch(passes.list_name, passes.list, &self.sets(passes.effect_set), &list_push, workload);

            let target = self.target.for_next_shader(STORAGE_READ_WRITE);
            commands.barrier(
                "transmissive.list-to-trace",
                "The device reads the list's length as the size of the trace, which reads its tiles. The trace loads \
                 the depth that the clear and earlier batches have stored, and stores where it is nearer. It may \
                 park paths over those of the last trace, counting from the listing's zero.",
                self.tiles.for_tracing().into_iter().chain(target),
            );
            // A pixel is traced for only one body, however many rectangles hold it.
            let traced_tiles = max_entries.min(area(&tiles));
            let sets = self.sets(passes.effect_set);
            commands.dispatch_indirect(
                passes.trace_name,
                passes.trace,
                &sets,
                &push,
                &self.tiles.dispatch.whole(),
                traced_tiles * steps_per_tile,
            );
            if parks {
                self.resume_parked(
                    commands,
                    &passes,
                    traced_tiles * PIXELS_PER_TILE * u64::from(invocations_per_pixel),
                );
            }
        }
        Ok(())
    }

    /// Follows the paths that a trace of this many invocations has parked. Workgroups past their count end at once.
    fn resume_parked(&mut self, commands: &mut Commands, passes: &TracePasses, traced_invocations: u64) {
        let parked = &self.tiles.parked;
        commands.barrier(
            "transmissive.trace-to-resume",
            "The second dispatch loads the paths that the first has parked. It stores the pixels that the first left \
             out, which needs no barrier, but the layer and the audit track whole images.",
            parked.for_tracing().into_iter().chain(self.target.for_next_shader(STORAGE_READ_WRITE)),
        );
        let max_parked = traced_invocations.min(parked.capacity.into()) as u32;
        let workload = Workload::row(max_parked, self.path_steps());
        let push = self.trace_push(passes, TraceTask::ResumeParked);
        commands.dispatch(passes.resume_name, passes.trace, &self.sets(passes.effect_set), &push, workload);
    }

    fn trace_push(&self, passes: &TracePasses, task: TraceTask) -> TracePush {
        let view = DiagnosticView::code(self.view.diagnostic, passes.views);
        TracePush { max_rays: self.view.light_budget.max_rays, view, task: task as u32 }
    }

    /// The sets that a shading dispatch binds: those of the frame, the pass, the objects and the effect.
    pub fn sets<'s>(&'s self, effect_set: &'s DescriptorSet) -> [&'s DescriptorSet; 4] {
        let [frame_set, pass_set, object_set] = self.shared_sets();
        [frame_set, pass_set, object_set, effect_set]
    }

    /// The first three of those, for an effect with no set of its own.
    pub fn shared_sets(&self) -> [&DescriptorSet; 3] {
        let view = self.view;
        let frame_set = if self.placement.material.is_clear() { view.ray_frame_set() } else { view.lit_frame_set };
        [frame_set, self.target.shading_set(), self.table.set(view)]
    }

    /// An estimate of the steps that one pixel's paths take through the scene.
    fn path_steps(&self) -> u64 {
        let is_traced = self.world.layout.rays.follows_paths && self.placement.material.traces_the_scene();
        u64::from(is_traced) * u64::from(self.view.light_budget.max_rays) * self.world.steps_per_ray()
    }

    /// A dispatch over the object's pixels, whose shader takes `effect_steps` and also traces the screen or the scene.
    pub fn workload(&self, effect_steps: u64) -> Workload {
        let box_tests = self.placement.rank.min(MAX_BOXES) as u64;
        let steps_each = effect_steps + SCREEN_TRACE_STEPS + box_tests + self.path_steps();
        Workload { invocations: self.placement.extent(), steps_each }
    }
}

/// An estimate of the steps that one ray takes through the BVH of an object's mesh.
pub(crate) fn bvh_steps_per_ray(placement: &Placement) -> u64 {
    3 * u64::from(placement.mesh.surface.faces.len().max(2).ilog2())
}
