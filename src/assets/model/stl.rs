//! The triangles of an STL file, binary or ASCII.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Vec3};

use crate::assets::inputs::{Inputs, MAX_ASSET_BYTES, decode_text};
use crate::geometry::Mesh;

/// The header ends with the number of facets.
const HEADER_BYTES: usize = 84;
/// A facet is a normal, three corners, and two spare bytes.
const FACET_BYTES: usize = 50;
const VECTOR_BYTES: usize = size_of::<Vec3>();

pub(super) fn load(path: &Path, inputs: &Inputs) -> Result<Mesh> {
    let bytes = inputs.read(path, MAX_ASSET_BYTES)?;
    let (header, body) = bytes.split_at(HEADER_BYTES.min(bytes.len()));
    let facet_count = header.last_chunk().map_or(0, |count| u32::from_le_bytes(*count) as usize);
    // Many binary files start with `solid`, as ASCII ones do, so the size tells them apart. Text in the place of the
    // count would ask for gigabytes.
    let corners = match body.get(..facet_count * FACET_BYTES) {
        Some(facets) if !facets.is_empty() => read_binary(facets)?,
        _ => read_ascii(&decode_text(&bytes))?,
    };
    let triangles = (0..corners.len() as u32 / 3).map(|facet| [3 * facet, 3 * facet + 1, 3 * facet + 2]).collect();
    Mesh::new(&corners, triangles)
}

fn read_binary(facets: &[u8]) -> Result<Vec<DVec3>> {
    Mesh::check_count(facets.len() / FACET_BYTES)?;
    let corners = facets.chunks(FACET_BYTES).flat_map(|facet| facet.chunks_exact(VECTOR_BYTES).skip(1));
    Ok(corners.map(|corner| bytemuck::pod_read_unaligned::<Vec3>(corner).as_dvec3()).collect())
}

fn read_ascii(text: &str) -> Result<Vec<DVec3>> {
    let mut corners = Vec::new();
    let mut is_solid_ended = false;
    for (line_number, line) in (1..).zip(text.lines()) {
        let mut words = line.split_ascii_whitespace();
        let keyword = words.next().unwrap_or_default();
        if keyword.eq_ignore_ascii_case("vertex") {
            let corner = parse_vector(words);
            corners.push(corner.with_context(|| format!("the vertex on line {line_number} is not three numbers"))?);
            Mesh::check_count(corners.len() / 3)?;
            is_solid_ended = false;
        } else if keyword.eq_ignore_ascii_case("endloop") {
            ensure!(corners.len() % 3 == 0, "the facet that ends on line {line_number} is not a triangle");
        } else if keyword.eq_ignore_ascii_case("endsolid") {
            is_solid_ended = true;
        }
    }
    ensure!(is_solid_ended, "it is cut short, or is not an STL file");
    Ok(corners)
}

fn parse_vector<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<DVec3> {
    let mut next_number = || words.next()?.parse().ok();
    Some(DVec3::new(next_number()?, next_number()?, next_number()?))
}
