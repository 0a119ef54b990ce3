//! Accessors of any component type: packed, interleaved or sparse.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use bytemuck::pod_read_unaligned as read;
use glam::DVec4;
use gltf::json::accessor::ComponentType;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::buffer::View;
use gltf::json::{Accessor, Index};

use super::file::{File, valid};

/// A list of up to four numbers each. Every one of them lies within `bytes`.
pub struct Values<'a> {
    pub count: usize,
    pub width: usize,
    kind: ComponentType,
    /// What a stored number is divided by.
    unit: f64,
    stride: usize,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Values<'a> {
    pub fn new(file: &'a File, index: Index<Accessor>) -> Result<Self> {
        let accessor = file.get(index)?;
        let mut values = Self::empty(accessor)?;
        match accessor.buffer_view {
            Some(view) => values = values.within(file, view, accessor.byte_offset.map_or(0, |offset| offset.0))?,
            None => {
                ensure!(accessor.sparse.is_some(), "accessor {index} has no data");
                file.reserve(accessor.count.0, values.stride)?;
                values.bytes = vec![0; values.count * values.stride].into();
            }
        }
        if let Some(sparse) = &accessor.sparse {
            values.patch(file, sparse)?;
        }
        Ok(values)
    }

    /// What another decoder has made of an accessor.
    pub fn of_floats(accessor: &Accessor, floats: impl FnOnce(usize) -> Vec<f32>) -> Result<Self> {
        let empty = Self::empty(accessor)?;
        let (floats, stride) = (floats(empty.width), empty.width * size_of::<f32>());
        let bytes = bytemuck::cast_slice(&floats).to_vec().into();
        Ok(Self { count: floats.len() / empty.width, kind: ComponentType::F32, stride, bytes, ..empty })
    }

    fn empty(accessor: &Accessor) -> Result<Self> {
        let (kind, width) = (valid(&accessor.component_type, "component type")?.0, valid(&accessor.type_, "type")?);
        let (count, width) = (accessor.count.0 as usize, width.multiplicity());
        ensure!(width <= 4, "it is a list of matrices");
        let unit = match kind {
            ComponentType::I8 if accessor.normalized => i8::MAX.into(),
            ComponentType::U8 if accessor.normalized => u8::MAX.into(),
            ComponentType::I16 if accessor.normalized => i16::MAX.into(),
            ComponentType::U16 if accessor.normalized => u16::MAX.into(),
            _ => 1.0,
        };
        Ok(Self { count, width, kind, unit, stride: width * kind.size(), bytes: Cow::default() })
    }

    fn within(self, file: &'a File, view: Index<View>, offset: u64) -> Result<Self> {
        let stride = file.get(view)?.byte_stride.map_or(0, |stride| stride.0).max(self.size());
        ensure!(stride <= 252, "their stride is past the 252 bytes that glTF allows");
        let length = self.count.saturating_mul(stride).saturating_sub(stride - self.size());
        let bytes = file.view(view)?.get(offset as usize..).and_then(|rest| rest.get(..length));
        Ok(Self { stride, bytes: bytes.context("they lie outside their buffer")?.into(), ..self })
    }

    fn patch(&mut self, file: &File, Sparse { count, indices, values, .. }: &Sparse) -> Result<()> {
        let (count, size, kind) = (count.0 as usize, self.size(), valid(&indices.component_type, "component type")?.0);
        let packed = |width, kind: ComponentType| Values {
            count,
            width,
            kind,
            unit: 1.0,
            stride: width * kind.size(),
            bytes: Cow::default(),
        };
        let places = packed(1, kind).within(file, indices.buffer_view, indices.byte_offset.0)?;
        let patches = packed(self.width, self.kind).within(file, values.buffer_view, values.byte_offset.0)?;
        file.reserve(1, self.bytes.len())?;
        for (index, patch) in patches.bytes.chunks(patches.stride).enumerate() {
            let place = places.at(index).x as usize;
            ensure!(place < self.count, "a sparse value lies past their end");
            self.bytes.to_mut()[place * self.stride..][..size].copy_from_slice(&patch[..size]);
        }
        Ok(())
    }

    fn size(&self) -> usize {
        self.width * self.kind.size()
    }

    /// The components that it lacks are 1.
    pub fn at(&self, index: usize) -> DVec4 {
        let mut value = DVec4::ONE;
        for (axis, bytes) in self.bytes[index * self.stride..][..self.size()].chunks(self.kind.size()).enumerate() {
            let stored: f64 = match self.kind {
                ComponentType::I8 => read::<i8>(bytes).into(),
                ComponentType::U8 => read::<u8>(bytes).into(),
                ComponentType::I16 => read::<i16>(bytes).into(),
                ComponentType::U16 => read::<u16>(bytes).into(),
                ComponentType::U32 => read::<u32>(bytes).into(),
                ComponentType::F32 => read::<f32>(bytes).into(),
            };
            value[axis] = if self.unit > 1.0 { (stored / self.unit).max(-1.0) } else { stored };
        }
        value
    }
}
