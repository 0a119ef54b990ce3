//! Recording copies and clears.

use anyhow::Result;
use ash::vk;
use bytemuck::NoUninit;

use super::image::subresources;
use super::{Access, Buffer, BufferUsage, Commands, ImageView, Layout, Memory, Slice, Stage};
use crate::analysis::log::{Region, Touch, Usage};

impl Commands<'_> {
    /// Fills `target` with `data`, through a staging buffer that lives as long as the frame.
    pub fn upload_buffer(&mut self, name: &'static str, data: &[impl NoUninit], target: &Buffer) -> Result<()> {
        let staging = self.stage(data)?;
        self.copy_buffer(name, &staging.whole(), &target.whole());
        Ok(())
    }

    /// Fills one mip level, which must be in the layout `TRANSFER_DST_OPTIMAL`, with rows of texels.
    pub fn upload_image(&mut self, name: &'static str, data: &[impl NoUninit], target: &ImageView) -> Result<()> {
        let (staging, layout) = (self.stage(data)?, Layout::TRANSFER_DST_OPTIMAL);
        self.pass(name, Some(target.extent), texels(target), |commands| {
            // SAFETY: the buffer is recording, and `data` has a texel for each of the target's.
            unsafe {
                commands.device().cmd_copy_buffer_to_image(
                    commands.raw(),
                    *staging.raw,
                    target.image,
                    layout,
                    &[rows(target)],
                )
            };
            operands((&staging.region, Layout::UNDEFINED), (&target.region, layout))
        });
        Ok(())
    }

    /// Copies one mip level, which must be in the layout `TRANSFER_SRC_OPTIMAL`, as rows of texels.
    pub fn copy_image_to_buffer(&mut self, name: &'static str, source: &ImageView, target: &Buffer) {
        let layout = Layout::TRANSFER_SRC_OPTIMAL;
        self.pass(name, Some(source.extent), texels(source), |commands| {
            // SAFETY: the buffer is recording, and the target has room for the image.
            unsafe {
                commands.device().cmd_copy_image_to_buffer(
                    commands.raw(),
                    source.image,
                    layout,
                    *target.raw,
                    &[rows(source)],
                )
            };
            operands((&source.region, layout), (&target.region, Layout::UNDEFINED))
        });
    }

    pub fn copy_buffer(&mut self, name: &'static str, source: &Slice, target: &Slice) {
        let (from, to) = (&source.region.range, &target.region.range);
        let copy = vk::BufferCopy { src_offset: from.start, dst_offset: to.start, size: from.end - from.start };
        assert_eq!(copy.size, to.end - to.start, "{name} copies between slices of one size");
        self.pass(name, None, copy.size / 16, |commands| {
            // SAFETY: the buffer is recording, and both slices lie within their buffers.
            unsafe { commands.device().cmd_copy_buffer(commands.raw(), source.raw, target.raw, &[copy]) };
            operands((&source.region, Layout::UNDEFINED), (&target.region, Layout::UNDEFINED))
        });
    }

    /// Between two images of one size, in the layouts `TRANSFER_SRC_OPTIMAL` and `TRANSFER_DST_OPTIMAL`.
    pub fn copy_image(&mut self, name: &'static str, source: &ImageView, target: &ImageView) {
        let (from, to) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        assert_eq!(source.extent, target.extent, "{name} copies between images of one size");
        let copy = vk::ImageCopy::default()
            .src_subresource(rows(source).image_subresource)
            .dst_subresource(rows(target).image_subresource)
            .extent(rows(source).image_extent);
        self.pass(name, Some(source.extent), texels(source), |commands| {
            // SAFETY: the buffer is recording, and the copy covers exactly one level of each image.
            unsafe { commands.device().cmd_copy_image(commands.raw(), source.image, from, target.image, to, &[copy]) };
            operands((&source.region, from), (&target.region, to))
        });
    }

    /// Sets a colour image in the layout `TRANSFER_DST_OPTIMAL` to zero.
    pub fn clear_image(&mut self, name: &'static str, target: &ImageView) {
        let usage = Usage { stage: Stage::CLEAR, access: Access::TRANSFER_WRITE, layout: Layout::TRANSFER_DST_OPTIMAL };
        let (zero, levels) = (vk::ClearColorValue::default(), [subresources(&target.region, target.aspect)]);
        self.pass(name, Some(target.extent), texels(target), |commands| {
            // SAFETY: the buffer is recording, and the levels are the view's own.
            unsafe {
                commands.device().cmd_clear_color_image(commands.raw(), target.image, usage.layout, &zero, &levels)
            };
            vec![vec![Touch { role: "destination", region: target.region.clone(), usage }]]
        });
    }

    fn stage(&mut self, data: &[impl NoUninit]) -> Result<Buffer> {
        let mut staging =
            Buffer::new(&self.gpu(), "staging", size_of_val(data), BufferUsage::TRANSFER_SRC, Memory::Staging)?;
        self.frames.write(&mut staging, data);
        Ok(staging)
    }
}

/// A copy or a clear counts as one step of work for each texel.
fn texels(view: &ImageView) -> u64 {
    view.extent.as_u64vec2().element_product()
}

fn rows(view: &ImageView) -> vk::BufferImageCopy {
    let level = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
    vk::BufferImageCopy::default()
        .image_subresource(level.mip_level(view.region.range.start as u32))
        .image_extent(vk::Extent3D { width: view.extent.x, height: view.extent.y, depth: 1 })
}

fn operands(source: (&Region, Layout), target: (&Region, Layout)) -> Vec<Vec<Touch>> {
    let touch = |role, (region, layout): (&Region, Layout), access| Touch {
        role,
        region: region.clone(),
        usage: Usage { stage: Stage::COPY, access, layout },
    };
    vec![vec![touch("source", source, Access::TRANSFER_READ), touch("destination", target, Access::TRANSFER_WRITE)]]
}
