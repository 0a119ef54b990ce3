//! Recording copies and clears. Each panics if its operands differ in size, or were not created for transfers.

use std::ops::Range;

use anyhow::Result;
use ash::vk;
use bytemuck::NoUninit;

use super::{Access, Buffer, BufferUsage, Commands, ImageUsage, ImageView, Layout, Memory, Slice, Stage};
use crate::analysis::log::{Pass, Region, ResourceAccess, Usage};

/// A copy counts as one step of work for each texel, or for this many bytes.
const BYTES_PER_STEP: u64 = 16;
const MAX_BAND_BYTES: usize = 32 << 20;

impl Commands<'_> {
    /// Fills `target` with `data`, through a staging buffer.
    pub fn upload_buffer(&mut self, name: &'static str, data: &[impl NoUninit], target: &Slice) -> Result<()> {
        let staged = self.frames.stage(data)?;
        self.copy_buffer(name, &staged, target);
        Ok(())
    }

    /// Does the same for data that may be huge, and is then never held twice.
    pub(crate) fn upload_buffer_in_bands<T: NoUninit>(
        &mut self,
        name: &'static str,
        data: Vec<T>,
        target: &Slice,
    ) -> Result<()> {
        self.stage_in_bands(data, 1, |commands, staged, band| {
            commands.copy_buffer(name, staged, &target.part::<T>(band))
        })
    }

    /// Sends `data` through one staging buffer, in bands of whole rows of `row_length` elements. `copy` is given each
    /// staged band with its place in `data`, and the band leaves `data` once it is on the device.
    pub(super) fn stage_in_bands<T: NoUninit>(
        &mut self,
        mut data: Vec<T>,
        row_length: usize,
        copy: impl Fn(&mut Self, &Slice, Range<usize>),
    ) -> Result<()> {
        if size_of_val(&data[..]) <= MAX_BAND_BYTES {
            let staged = self.frames.stage(&data)?;
            copy(self, &staged, 0..data.len());
            return Ok(());
        }
        let band_length = MAX_BAND_BYTES / (row_length * size_of::<T>()) * row_length;
        let staging = Buffer::new(&self.gpu(), "staging", MAX_BAND_BYTES, BufferUsage::TRANSFER_SRC, Memory::Staging)?;
        // The bands go from the last to the first, since a vector can give memory back only at its end.
        for start in (0..data.len()).step_by(band_length).rev() {
            let staged = staging.slice::<T>(0..data.len() - start);
            self.frames.write_slice(&staged, &data[start..]);
            copy(self, &staged, start..data.len());
            data.truncate(start);
            data.shrink_to_fit();
            // The host overwrites the staging buffer next. After this wait, the next copy needs no barrier either.
            self.flush()?;
        }
        Ok(())
    }

    /// Fills one mip level with rows of texels, layer after layer. It must be in the layout `TRANSFER_DST_OPTIMAL`.
    pub fn upload_image(&mut self, name: &'static str, data: &[impl NoUninit], target: &ImageView) -> Result<()> {
        let staged = self.frames.stage(data)?;
        self.copy_to_rows(name, &staged, target, 0..target.extent.y);
        Ok(())
    }

    /// Fills some rows of each layer of one mip level. It must be in the layout `TRANSFER_DST_OPTIMAL`.
    pub(super) fn copy_to_rows(&mut self, name: &'static str, source: &Slice, target: &ImageView, rows: Range<u32>) {
        let row_bytes = level_bytes(target) / target.extent.y as usize;
        let fits = rows.end <= target.extent.y && source.bytes() == rows.len() * row_bytes;
        assert!(fits, "the bytes that {name} copies to {}", target.region);
        target.check_usage(ImageUsage::TRANSFER_DST);
        let buffer = source.raw_for(BufferUsage::TRANSFER_SRC);
        let mut copy = whole_level(target).buffer_offset(source.region.range.start);
        copy.image_offset.y = rows.start as i32;
        copy.image_extent.height = rows.len() as u32;
        let layout = Layout::TRANSFER_DST_OPTIMAL;
        let accesses = [read(&source.region, Layout::UNDEFINED), written(&target.region, layout)];
        let texels = target.texels() * rows.len() as u64 / u64::from(target.extent.y);
        self.pass(Pass::new(name, Some(target.extent), texels).with_call(accesses), |commands| {
            // SAFETY: the command buffer is recording, and the sizes and usages were checked above.
            unsafe {
                commands.device().cmd_copy_buffer_to_image(commands.raw(), buffer, target.storage.raw, layout, &[copy]);
            }
        });
    }

    /// Copies one mip level as rows of texels. It must be in the layout `TRANSFER_SRC_OPTIMAL`.
    pub fn copy_image_to_buffer(&mut self, name: &'static str, source: &ImageView, target: &Buffer) {
        assert_eq!(level_bytes(source), target.bytes(), "the bytes that {name} copies from {}", source.region);
        source.check_usage(ImageUsage::TRANSFER_SRC);
        let target = target.whole();
        let buffer = target.raw_for(BufferUsage::TRANSFER_DST);
        let copy = whole_level(source);
        let layout = Layout::TRANSFER_SRC_OPTIMAL;
        let accesses = [read(&source.region, layout), written(&target.region, Layout::UNDEFINED)];
        self.pass(Pass::new(name, Some(source.extent), source.texels()).with_call(accesses), |commands| {
            // SAFETY: the command buffer is recording, and the sizes and usages were checked above.
            unsafe {
                commands.device().cmd_copy_image_to_buffer(commands.raw(), source.storage.raw, layout, buffer, &[copy]);
            }
        });
    }

    /// Copies between two slices that do not overlap.
    pub fn copy_buffer(&mut self, name: &'static str, source: &Slice, target: &Slice) {
        assert_eq!(source.bytes(), target.bytes(), "{name} copies between slices of one size");
        assert!(!source.region.overlaps(&target.region), "{name} copies {} onto itself", source.region);
        let from = source.raw_for(BufferUsage::TRANSFER_SRC);
        let to = target.raw_for(BufferUsage::TRANSFER_DST);
        let copy = vk::BufferCopy {
            src_offset: source.region.range.start,
            dst_offset: target.region.range.start,
            size: source.bytes() as u64,
        };
        let accesses = [read(&source.region, Layout::UNDEFINED), written(&target.region, Layout::UNDEFINED)];
        self.pass(Pass::new(name, None, copy.size / BYTES_PER_STEP).with_call(accesses), |commands| {
            // SAFETY: the command buffer is recording, and the sizes and usages were checked above.
            unsafe { commands.device().cmd_copy_buffer(commands.raw(), from, to, &[copy]) };
        });
    }

    /// Sets a colour image to zero. It must be in the layout `TRANSFER_DST_OPTIMAL`.
    pub fn clear_image(&mut self, name: &'static str, target: &ImageView) {
        assert_eq!(target.storage.aspect, vk::ImageAspectFlags::COLOR, "{name} clears a colour image");
        target.check_usage(ImageUsage::TRANSFER_DST);
        let usage = Usage { stage: Stage::CLEAR, access: Access::TRANSFER_WRITE, layout: Layout::TRANSFER_DST_OPTIMAL };
        let zero = vk::ClearColorValue::default();
        let levels = [target.storage.subresources(&target.region)];
        let accesses = [ResourceAccess::new("destination", &target.region, usage)];
        self.pass(Pass::new(name, Some(target.extent), target.texels()).with_call(accesses), |commands| {
            let device = commands.device();
            // SAFETY: the command buffer is recording, and the levels are the view's own.
            unsafe { device.cmd_clear_color_image(commands.raw(), target.storage.raw, usage.layout, &zero, &levels) };
        });
    }
}

/// The size of a view's first level, as tightly packed rows.
fn level_bytes(view: &ImageView) -> usize {
    view.storage.shape.level_bytes(view.region.range.start as u32) as usize
}

/// A copy of all of a view's first level.
fn whole_level(view: &ImageView) -> vk::BufferImageCopy {
    view.storage.level_copy(view.region.range.start as u32)
}

fn read(region: &Region, layout: Layout) -> ResourceAccess {
    let usage = Usage { stage: Stage::COPY, access: Access::TRANSFER_READ, layout };
    ResourceAccess::new("source", region, usage)
}

fn written(region: &Region, layout: Layout) -> ResourceAccess {
    let usage = Usage { stage: Stage::COPY, access: Access::TRANSFER_WRITE, layout };
    ResourceAccess::new("destination", region, usage)
}
