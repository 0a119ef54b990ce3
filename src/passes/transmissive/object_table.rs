//! Set 2 of `glsl/transmissive/object.glsl`: the table of a view's transmissive objects, and all objects' boxes.
//!
//! The host writes these for every view of every frame, each into a buffer of its own. So they need no barrier, and
//! follow an edit by themselves.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DMat3, DVec3, Vec4};

use super::batches::{ClearBody, Run, Spectrum};
use super::depth_layers::may_enclose_eye;
use crate::gpu::blocks::{ObjectBox, TransmissiveObject, TransmissiveView};
use crate::gpu::{Buffer, BufferUsage, Descriptor, DescriptorSet, Device, Format, Frames, Memory, TexelView, shaders};
use crate::passes::RenderView;
use crate::physics::optics::extinction;
use crate::physics::spectrum::bands;
use crate::scene::Background;
use crate::world::{DrawOrder, PerView, Placement, World, per_view};

/// The length of `boxes` in the shader. Of more objects than this, rays find those that cover the most pixels.
pub(super) const MAX_BOXES: usize = 256;

/// `MAX_BANDS` in the shader.
const MAX_BANDS: usize = 32;

/// For each of an object's wavelengths, its share of white and its refractive index.
type Bands = [Vec4; MAX_BANDS];

pub(super) struct ObjectTable {
    views: PerView<ViewTable>,
}

struct ViewTable {
    rows: Buffer,
    bands: Buffer,
    whole_view: Buffer,
    boxes: Buffer,
    set: DescriptorSet,
}

impl ObjectTable {
    /// Makes room for this many instances.
    pub fn new(device: &Rc<Device>, row_count: usize) -> Result<Self> {
        let views = per_view(|slot| {
            let name = format!("transmissive.objects[{slot}]");
            let bytes = row_count.max(1) * size_of::<TransmissiveObject>();
            let rows = Buffer::new(device, &name, bytes, BufferUsage::STORAGE_BUFFER, Memory::Upload)?;
            let name = format!("transmissive.bands[{slot}]");
            let bytes = row_count.max(1) * size_of::<Bands>();
            let bands = Buffer::new(device, &name, bytes, BufferUsage::UNIFORM_TEXEL_BUFFER, Memory::Upload)?;
            let band_texels = TexelView::new(bands.whole(), Format::R32G32B32A32_UINT)?;
            let whole_view = Buffer::uniform::<TransmissiveView>(device, &format!("transmissive.view[{slot}]"))?;
            let boxes = Buffer::uniform::<[ObjectBox; MAX_BOXES]>(device, &format!("transmissive.boxes[{slot}]"))?;
            let blocks = [
                ("objects", Descriptor::Buffer(rows.whole())),
                ("spectral_bands", Descriptor::Texels(&band_texels)),
                ("whole_view", Descriptor::Buffer(whole_view.whole())),
                ("boxes", Descriptor::Buffer(boxes.whole())),
            ];
            // Every shading shader declares the same set 2, so any of them can give its layout.
            let set = DescriptorSet::new(device, &shaders::GLASS_TRACE_COMP, 2, &blocks)?;
            Ok(ViewTable { rows, bands, whole_view, boxes, set })
        })?;
        Ok(Self { views })
    }

    /// Writes a view's boxes, and a row for each object of its runs. Something may reach into the `entered` objects.
    pub fn write(
        &mut self,
        frames: &mut Frames,
        view: &RenderView,
        world: &World,
        order: &DrawOrder,
        runs: &[Run],
        entered: &BTreeSet<usize>,
    ) {
        let table = &mut self.views[view.slot];
        let mut boxed: Vec<&Placement> = order.all().iter().collect();
        boxed.sort_by_key(|placement| Reverse(placement.extent().element_product()));
        boxed.truncate(MAX_BOXES);
        boxed.sort_by_key(|placement| placement.rank);
        let boxes: Vec<ObjectBox> = boxed.iter().map(|placement| bounding_box(placement)).collect();
        frames.write(&mut table.boxes, &boxes);

        // Rays take the sky from the picture once its clouds are drawn, which another background must prevent.
        let clouds_come_first = order.clouds_come_first && world.loaded.scene.background == Background::Environment;
        frames.write(&mut table.whole_view, &[TransmissiveView { clouds_come_first: clouds_come_first.into() }]);

        let mut rows = Vec::new();
        let mut bands = Vec::new();
        for batch in runs.iter().flat_map(|run| &run.batches) {
            for (index, placement) in batch.placements.iter().enumerate() {
                let body = batch.bodies.get(index);
                rows.push(TransmissiveObject {
                    box_count: boxed.partition_point(|other| other.rank < placement.rank) as u32,
                    layer_offset: batch.layer_offset(index),
                    may_have_inclusions: entered.contains(&placement.object).into(),
                    ..object_row(world, placement, body)
                });
                bands.push(body.map_or(Bands::zeroed(), |body| bands_of(body.spectrum, view.spectral_shift)));
            }
        }
        frames.write(&mut table.rows, &rows);
        frames.write(&mut table.bands, &bands);
    }

    pub fn set(&self, view: &RenderView) -> &DescriptorSet {
        &self.views[view.slot].set
    }
}

fn object_row(world: &World, placement: &Placement, body: Option<&ClearBody>) -> TransmissiveObject {
    let mut object = TransmissiveObject {
        to_mesh: (placement.transform.matrix3.inverse() * placement.size()).as_mat3(),
        eye: placement.eye().as_vec3(),
        size: placement.size() as f32,
        pixel_start: placement.pixels.start.as_ivec2(),
        pixel_end: placement.pixels.end.as_ivec2(),
        instance: world.layout.objects[placement.object].ray_instances.start as i32 + placement.instance as i32,
        is_convex: placement.mesh.surface.convex.into(),
        may_enclose_eye: may_enclose_eye(placement).into(),
        ..Zeroable::zeroed()
    };
    if let Some(ClearBody { spectrum, interior, .. }) = body {
        object.interior = *interior;
        // An instance's tint is what is left of white light that has crossed its bounding ball.
        object.extinction = spectrum.medium.extinction + extinction(placement.tint.linear(), 2.0 * placement.size());
        object.band_count = spectrum.wavelengths;
    }
    object
}

fn bands_of(spectrum: Spectrum, shift: f64) -> Bands {
    let mut texels = Bands::zeroed();
    for (texel, band) in texels.iter_mut().zip(bands(spectrum.wavelengths, shift)) {
        *texel = band.weight.extend(spectrum.medium.law.index(band.wavelength_nm) as f32);
    }
    texels
}

/// The oriented box within which a screen-space trace looks for an object.
fn bounding_box(placement: &Placement) -> ObjectBox {
    let half_size = half_size(placement);
    // The padding gives a flat object a box, and a ray room to pass behind it.
    let padded = half_size + 0.02 * half_size.max_element();
    let half_edges = placement.axes() * DMat3::from_diagonal(padded);
    ObjectBox {
        to_unit: half_edges.inverse().as_mat3(),
        centre: placement.transform.translation.as_vec3(),
        thickness: 0.5 * padded.min_element() as f32,
    }
}

/// Half the size of an object's box along each of its own axes, in metres.
pub(crate) fn half_size(placement: &Placement) -> DVec3 {
    let half_edges = placement.half_edges();
    DVec3::new(half_edges.x_axis.length(), half_edges.y_axis.length(), half_edges.z_axis.length())
}
