//! Fills the visibility buffer, and lists the tiles that each material group shows in.

use std::rc::Rc;

use anyhow::Result;

use super::ObjectSet;
use super::raster::{MeshRasteriser, RasterShaders, draw_meshes};
use super::screen::{Screen, VISIBILITY_FORMAT};
use crate::gpu::blocks::ClassifyPush;
use crate::gpu::{
    Access, Attachments, Commands, Constants, DepthAttachment, Device, FRAGMENT_TESTS, FrontFace, Layout, Load,
    Pipeline, STORAGE_READ_WRITE, Stage, Store, shaders,
};
use crate::passes::RenderView;
use crate::world::{ObjectPose, World};

const SHADERS: RasterShaders = RasterShaders {
    solid_vertex: &shaders::OPAQUE_VISIBILITY_VERT,
    solid_fragment: Some(&shaders::OPAQUE_VISIBILITY_FRAG),
    masked_vertex: &shaders::OPAQUE_VISIBILITY_MASKED_VERT,
    alpha_test_fragment: &shaders::OPAQUE_VISIBILITY_ALPHA_FRAG,
    dissolve_fragment: &shaders::OPAQUE_VISIBILITY_DISSOLVE_FRAG,
    change_fragment: &shaders::OPAQUE_VISIBILITY_CHANGE_FRAG,
};

pub(super) struct Visibility {
    rasteriser: MeshRasteriser,
    classify: Pipeline,
}

impl Visibility {
    pub fn new(device: &Rc<Device>, world: &World) -> Result<Self> {
        let constants = Constants::default().with("LIST_COUNT", world.layout.groups.len() as u32 + 1);
        Ok(Self {
            rasteriser: MeshRasteriser::new(device, world, &SHADERS, &[VISIBILITY_FORMAT])?,
            classify: Pipeline::specialized(device, &shaders::OPAQUE_CLASSIFY_COMP, &constants)?,
        })
    }

    /// Draws the visibility buffer and the z-buffer. It needs nothing of the view's colour or depth.
    pub fn rasterise(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        screen: &Screen,
        world: &World,
        poses: &[ObjectPose],
        drawn: &ObjectSet,
    ) {
        let Screen { visibility, z_buffer, dispatches, .. } = screen;
        let side = screen.tile_side();
        let area = screen.tiles_over(&drawn.pixels);

        commands.barrier(
            "opaque.reuse-visibility",
            "The visibility buffer and the z-buffer are cleared, and the lists are emptied, once the last shading has \
             read them.",
            [
                visibility
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                    .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL),
                z_buffer.discard_for(
                    FRAGMENT_TESTS,
                    Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                    Layout::DEPTH_ATTACHMENT_OPTIMAL,
                ),
                dispatches.barrier().src(Stage::DRAW_INDIRECT, Access::NONE).dst(Stage::COPY, Access::TRANSFER_WRITE),
            ],
        );
        commands.copy_buffer("opaque.empty-lists", &screen.empty_dispatches.whole(), &dispatches.whole());

        let draws = world.cull(&drawn.objects, poses, view.camera.position(), view.camera.frustum());
        let front = if view.camera.is_mirrored() { FrontFace::CLOCKWISE } else { FrontFace::COUNTER_CLOCKWISE };
        let attachments = Attachments {
            colors: &[visibility.whole()],
            load: Load::Clear,
            depth: Some(DepthAttachment { view: z_buffer.whole(), store: Store::Keep }),
            area: area.start * side..(area.end * side).min(view.camera.size),
        };
        commands.render_pass("opaque.visibility", attachments, |pass| {
            world.bind_meshes(pass);
            for &group in &drawn.groups {
                self.rasteriser.bind(pass, view, world, group, &());
                let first = draws.partition_point(|draw| draw.group < group);
                draw_meshes(pass, draws[first..].iter().take_while(|draw| draw.group == group), front);
            }
        });
    }

    /// Leaves the visibility buffer and the z-buffer ready to be sampled, and the lists ready to be dispatched.
    pub fn classify(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        screen: &Screen,
        world: &World,
        drawn: &ObjectSet,
    ) {
        let Screen { visibility, z_buffer, dispatches, tiles, .. } = screen;
        let area = screen.tiles_over(&drawn.pixels);
        commands.barrier(
            "opaque.visibility-to-classify",
            "The classification reads what was rasterised, erases what the scene's depth hides, and merges the rest \
             into that depth. It adds to the emptied lists, whose old tiles the last shading read.",
            [
                visibility
                    .barrier()
                    .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                    .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)
                    .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::GENERAL),
                z_buffer.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
                view.targets.depth.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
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
        let push = ClassifyPush {
            lists: screen.lists,
            first_tile: area.start,
            is_blended: drawn.is_blended.into(),
            depth_bias: drawn.depth_bias,
        };
        let sets = [view.frame_set, &screen.classify_set, world.table_set(view.slot)];
        // One workgroup of 8 x 8 invocations takes a tile.
        commands.dispatch("opaque.classify", &self.classify, &sets, &push, 8 * (area.end - area.start));

        commands.barrier(
            "opaque.classify-to-shading",
            "The device reads each list's length as the size of a dispatch. That dispatch reads the list's tiles, and \
             fetches the visibility buffer there.",
            [
                dispatches
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ),
                tiles
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ),
                visibility
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL),
            ],
        );
    }
}
