//! A library user's own passes in the renderer's frame.

use anyhow::Result;

use crate::gpu::{Commands, Constants, DescriptorSet, Target};
use crate::passes::{RenderView, Targets, scene_constants};
use crate::scene::{Scene, Time};

/// Work that [`Renderer::add_pass`](super::Renderer::add_pass) puts into each frame. It runs on the graphics queue,
/// after the scene and its particles and before TAA, bloom and the tone map. A frame of a diagnostic view, and the
/// reflection in a mirror floor, leave it out.
///
/// `examples/post_effect.rs` is a whole one.
pub trait CustomPass {
    /// Makes all that names the targets, such as descriptor sets, or that depends on their size or on the constants.
    /// It is called before the first [`Self::draw`], and again whenever a resize or an edit has replaced the targets.
    fn attach(&mut self, commands: &mut Commands, scene: &SceneTargets) -> Result<()>;

    /// Records the barriers and the passes of one frame. A still of several samples takes a frame for each.
    fn draw(&mut self, commands: &mut Commands, scene: &SceneTargets, frame: &FrameInputs) -> Result<()>;
}

/// The images that the scene is drawn into. Start each barrier on them with [`Target::next_use`], so that the
/// renderer's next barrier waits for your pass.
pub struct SceneTargets<'a> {
    /// Linear radiance as `rgba16f`, scaled by `pre_expose` of `lib/frame.glsl`. It can be sampled, stored to, drawn
    /// into and copied. Its alpha is the opacity of a transparent picture, so keep that.
    pub color: &'a Target,
    /// Reversed depth, as `r32f`: 1 at the near plane, and 0 where no surface is. It can be sampled and stored to.
    pub depth: &'a Target,
    /// The scene's values for the specialization constants of `glsl/lib`, such as `HAS_SKY`.
    pub constants: Constants,
}

/// What differs from frame to frame.
pub struct FrameInputs<'a> {
    /// The scene's time.
    pub time: Time,
    /// Set 0 for a shader that includes `lib/frame.glsl`, which has the camera, the time and the lights.
    pub frame_set: &'a DescriptorSet,
    /// Set 0 for a compute shader that also includes `lib/light_maps.glsl`, with the sky and the shadow maps.
    pub lit_frame_set: &'a DescriptorSet,
}

/// The passes that were added, in their order.
#[derive(Default)]
pub(super) struct CustomPasses {
    passes: Vec<Box<dyn CustomPass>>,
    /// How many of them, from the first, are attached to the present targets.
    attached: usize,
}

impl CustomPasses {
    pub fn add(&mut self, pass: Box<dyn CustomPass>) {
        self.passes.push(pass);
    }

    /// Notes that the targets have been replaced.
    pub fn detach(&mut self) {
        self.attached = 0;
    }

    pub fn draw(&mut self, commands: &mut Commands, view: &RenderView, scene: &Scene) -> Result<()> {
        // The colour target of a diagnostic view holds measurements, which an effect would falsify.
        if self.passes.is_empty() || view.diagnostic.is_some() {
            return Ok(());
        }
        let Targets { color, depth, .. } = view.targets;
        let targets = SceneTargets { color, depth, constants: scene_constants(scene) };
        for pass in &mut self.passes[self.attached..] {
            pass.attach(commands, &targets)?;
            self.attached += 1;
        }
        let frame = FrameInputs { time: view.time, frame_set: view.frame_set, lit_frame_set: view.lit_frame_set };
        for pass in &mut self.passes {
            pass.draw(commands, &targets, &frame)?;
        }
        Ok(())
    }
}
