//! Recording copies between the host and the device.

use anyhow::Result;
use ash::vk;
use bytemuck::NoUninit;

use super::{Access, Buffer, BufferUsage, Commands, Layout, Memory, Slice, Stage, View};
use crate::analysis::log::{Region, Touch, Usage};

impl Commands<'_> {
    /// Fills `target` with `data`, through a staging buffer that lives as long as the frame.
    pub fn upload_buffer(&mut self, name: &'static str, data: &[impl NoUninit], target: &Buffer) -> Result<()> {
        let staging = self.stage(data)?;
        self.copy_buffer(name, &staging.whole(), &target.whole());
        Ok(())
    }

    /// Fills one mip level, which must be in the layout `TRANSFER_DST_OPTIMAL`, with rows of texels.
    pub fn upload_image(&mut self, name: &'static str, data: &[impl NoUninit], target: &View) -> Result<()> {
        let (staging, layout) = (self.stage(data)?, Layout::TRANSFER_DST_OPTIMAL);
        self.pass(name, Some(target.extent), |commands| {
            // SAFETY: the buffer is recording, and `data` has a texel for each of the target's.
            unsafe {
                commands.device().cmd_copy_buffer_to_image(
                    commands.raw,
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
    pub fn copy_image_to_buffer(&mut self, name: &'static str, source: &View, target: &Buffer) {
        let layout = Layout::TRANSFER_SRC_OPTIMAL;
        self.pass(name, Some(source.extent), |commands| {
            // SAFETY: the buffer is recording, and the target has room for the image.
            unsafe {
                commands.device().cmd_copy_image_to_buffer(
                    commands.raw,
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
        self.pass(name, None, |commands| {
            // SAFETY: the buffer is recording, and both slices lie within their buffers.
            unsafe { commands.device().cmd_copy_buffer(commands.raw, source.raw, target.raw, &[copy]) };
            operands((&source.region, Layout::UNDEFINED), (&target.region, Layout::UNDEFINED))
        });
    }

    fn stage(&mut self, data: &[impl NoUninit]) -> Result<Buffer> {
        let mut staging =
            Buffer::new(&self.gpu(), "staging", size_of_val(data), BufferUsage::TRANSFER_SRC, Memory::Upload)?;
        self.frames.write(&mut staging, data);
        Ok(staging)
    }
}

fn rows(view: &View) -> vk::BufferImageCopy {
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
