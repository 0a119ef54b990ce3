//! Gathers a file's pieces into as few objects as their materials allow.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{DVec3, Vec4};

use super::file::File;
use super::material::{Fields, Textures};
use super::{Piece, joined};
use crate::assets::model::Model;
use crate::assets::model::soup::Soup;
use crate::geometry::Sphere;
use crate::scene::{Material, Pbr};

/// A scene has room for 256 objects.
const MAX_PARTS: usize = 224;
/// Clear things are drawn one at a time, in order. Beyond this many, those of one material are drawn as one.
const MAX_CLEAR_NODES: usize = 32;
/// A blended surface is drawn as solid from this alpha on, so that its own layers hide each other rightly.
const SOLID_ALPHA: f32 = 0.98;

pub fn model(file: &File, pieces: &[Piece]) -> Result<Model> {
    let mut groups: BTreeMap<_, Vec<&Piece>> = BTreeMap::new();
    pieces.iter().for_each(|piece| groups.entry(piece.material.map(|it| it.value())).or_default().push(piece));
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_cached_key(|group| Reverse(group.iter().map(|piece| piece.soup.triangles.len()).sum::<usize>()));

    let (mut textures, mut parts, mut plain) = (Textures::new(file), Vec::new(), Vec::new());
    let mut spare_nodes = MAX_CLEAR_NODES;
    for group in groups {
        // One run of pieces is dressed as three parts at most.
        let room = MAX_PARTS.saturating_sub(parts.len()) / 3;
        if room == 0 {
            file.leave_out("the materials of its smallest parts");
            plain.extend(group);
            continue;
        }
        let fields = Fields::new(file, group[0].material)?;
        let pbr = fields.pbr(&mut textures);
        let nodes: Vec<_> = group.chunk_by(|a, b| a.node == b.node).collect();
        let is_split =
            (pbr.transmission > 0.0 || fields.alpha_mode() == "BLEND") && nodes.len() <= room.min(spare_nodes + 1);
        let runs = if is_split { nodes } else { vec![&group[..]] };
        spare_nodes -= runs.len() - 1;
        for run in runs {
            let scale = run[0].transform.determinant().abs().cbrt();
            parts.extend(dress(joined(run.iter().copied()), &fields, &pbr, scale));
        }
    }
    let grey = Pbr { color: Vec4::new(0.6, 0.6, 0.6, 1.0), ..Pbr::default() };
    parts.extend((!plain.is_empty()).then(|| (joined(plain), Material::Pbr(Arc::new(grey)))));

    let positions = || parts.iter().flat_map(|(soup, _)| &soup.positions).copied();
    ensure!(positions().all(|at| at.as_vec3().is_finite()), "a vertex is infinite or not a number");
    let centre = positions().fold(DVec3::MAX, DVec3::min).midpoint(positions().fold(DVec3::MIN, DVec3::max));
    let sphere = Sphere { centre, radius: positions().map(|at| at.distance(centre)).fold(0.0, f64::max) };
    // Files hide a part by scaling it to nothing.
    let parts = parts.into_iter().filter_map(|(soup, material)| Some((soup.into_mesh().ok()?, material))).collect();
    Ok(Model { parts, sphere })
}

/// The objects that draw `soup` in one material, in the order of drawing.
fn dress(soup: Soup, fields: &Fields, pbr: &Pbr, scale: f64) -> Vec<(Soup, Material)> {
    if let Some(glass) = fields.glass(pbr, scale) {
        return vec![(soup, Material::Glass(glass))];
    }
    let is_blended = fields.alpha_mode() == "BLEND";
    let varies = || pbr.has_alpha_map() || soup.texturing.iter().any(|it| it.color[3] < u8::MAX);
    let least = match fields.alpha_mode() {
        "MASK" => fields.alpha_cutoff(),
        "BLEND" => 0.5 / 255.0,
        _ => 0.0,
    };
    let base = Pbr { is_double_sided: fields.is_double_sided(), is_blended, alphas: least..f32::MAX, ..pbr.clone() };
    let part = |soup, pbr| (soup, Material::Pbr(Arc::new(pbr)));
    if pbr.transmission == 0.0 && (!is_blended || (pbr.color.w >= SOLID_ALPHA && !varies())) {
        return vec![part(soup, Pbr { is_blended: false, ..base })];
    }

    let (mut parts, mut veil) =
        (Vec::new(), Pbr { shows_what_is_behind: true, is_double_sided: false, ..base.clone() });
    if pbr.transmission == 0.0 && pbr.color.w >= SOLID_ALPHA {
        parts.push(part(soup.clone(), Pbr { is_blended: false, alphas: SOLID_ALPHA..f32::MAX, ..base }));
        veil.alphas.end = SOLID_ALPHA;
    }
    if fields.is_double_sided() {
        let backs = soup.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
        parts.push(part(Soup { triangles: backs, ..soup.clone() }, veil.clone()));
    }
    parts.push(part(soup, veil));
    parts
}
