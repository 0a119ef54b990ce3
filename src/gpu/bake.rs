//! Filling an image that compute shaders then only sample: a mip level, a lookup table (LUT) or a field of noise.

use anyhow::Result;
use bytemuck::NoUninit;

use super::{Access, Commands, DescriptorSet, ImageView, Layout, Pipeline, Stage, Workload};

/// Records a dispatch that stores every texel of `baked`, and leaves that ready to be sampled in compute.
pub fn bake(
    commands: &mut Commands,
    name: &'static str,
    pipeline: &Pipeline,
    sets: &[&DescriptorSet],
    push: &impl NoUninit,
    baked: &ImageView,
    work: impl Into<Workload>,
) {
    commands.barrier(
        "bake.before-store",
        "Storing needs the layout GENERAL. If the image was baked before, its readers must also be done.",
        [baked
            .barrier()
            .src(Stage::COMPUTE_SHADER, Access::NONE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .layout(Layout::UNDEFINED, Layout::GENERAL)],
    );
    commands.dispatch(name, pipeline, sets, push, work);
    commands.barrier(
        "bake.store-to-sample",
        "The next bake, and later the scene, sample the texels that were just stored.",
        [baked
            .barrier()
            .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
            .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
    );
}

/// Records a copy of `texels` into a new image, and leaves that ready to be sampled in compute.
pub fn upload(commands: &mut Commands, name: &'static str, texels: &[impl NoUninit], target: &ImageView) -> Result<()> {
    upload_with(commands, target, |commands| commands.upload_image(name, texels, target))
}

/// Does the same for a flat image that may be huge, whose texels are then never held twice.
pub fn upload_in_bands<T: NoUninit>(
    commands: &mut Commands,
    name: &'static str,
    texels: Vec<T>,
    target: &ImageView,
) -> Result<()> {
    let width = target.extent.x as usize;
    upload_with(commands, target, |commands| {
        commands.stage_in_bands(texels, width, |commands, staged, band| {
            commands.copy_to_rows(name, staged, target, (band.start / width) as u32..(band.end / width) as u32);
        })
    })
}

fn upload_with(
    commands: &mut Commands,
    target: &ImageView,
    copy: impl FnOnce(&mut Commands) -> Result<()>,
) -> Result<()> {
    commands.barrier(
        "bake.before-upload",
        "A new image has no layout, and the copy needs one.",
        [target
            .barrier()
            .dst(Stage::COPY, Access::TRANSFER_WRITE)
            .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL)],
    );
    copy(commands)?;
    commands.barrier(
        "bake.upload-to-sample",
        "The next bake, and later the scene, sample the texels that the copy wrote.",
        [target
            .barrier()
            .src(Stage::COPY, Access::TRANSFER_WRITE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
            .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
    );
    Ok(())
}
