//! The triangles of an STL file, binary or ASCII.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Vec3};

use crate::assets::{Inputs, MAX_ASSET_BYTES, decode_text};
use crate::geometry::Mesh;

const HEADER_BYTES: usize = 84;
/// A normal, three corners, and two spare bytes.
const FACET_BYTES: usize = 50;

pub(super) fn load(path: &Path, inputs: &Inputs) -> Result<Mesh> {
    let bytes = inputs.read(path, MAX_ASSET_BYTES)?;
    let (header, facets) = bytes.split_at(HEADER_BYTES.min(bytes.len()));
    let count = header.last_chunk().map_or(0, |count| u32::from_le_bytes(*count) as usize);
    // Many binary files start with `solid` too. Text in the place of the count would ask for gigabytes.
    let corners = match facets.get(..count * FACET_BYTES).filter(|facets| !facets.is_empty()) {
        Some(facets) => binary(facets)?,
        None => ascii(&decode_text(&bytes))?,
    };
    Mesh::new(&corners, (0..corners.len() as u32 / 3).map(|facet| [0, 1, 2].map(|corner| 3 * facet + corner)).collect())
}

fn binary(facets: &[u8]) -> Result<Vec<DVec3>> {
    Mesh::check_count(facets.len() / FACET_BYTES)?;
    let corners = facets.chunks(FACET_BYTES).flat_map(|facet| facet[12..48].chunks(12));
    Ok(corners.map(|corner| bytemuck::pod_read_unaligned::<Vec3>(corner).as_dvec3()).collect())
}

fn ascii(text: &str) -> Result<Vec<DVec3>> {
    let (mut corners, mut is_ended) = (Vec::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        let mut words = line.split_ascii_whitespace();
        let keyword = words.next().unwrap_or_default();
        if keyword.eq_ignore_ascii_case("vertex") {
            let mut coordinate = || words.next()?.parse().ok();
            let corner = [coordinate(), coordinate(), coordinate()];
            let whole = || Some(DVec3::new(corner[0]?, corner[1]?, corner[2]?));
            corners.push(whole().with_context(|| format!("the vertex on line {number} is not three numbers"))?);
            Mesh::check_count(corners.len() / 3)?;
            is_ended = false;
        } else if keyword.eq_ignore_ascii_case("endloop") {
            ensure!(corners.len() % 3 == 0, "the facet that ends on line {number} is not a triangle");
        }
        is_ended |= keyword.eq_ignore_ascii_case("endsolid");
    }
    ensure!(is_ended, "it is cut short, or is not an STL file");
    Ok(corners)
}
