//! Objects: a mesh, a material and a place.

use anyhow::{Result, ensure};
use glam::{DAffine3, DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::keyframes::{check_order, interpolate};
use super::values::{Rotation, Scale};
use super::{Brilliant, Foil, Gem, Instances, Material, MeshSource, Moss, Time, Vector, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Object {
    pub mesh: MeshSource,
    pub material: Material,
    #[serde(deserialize_with = "limits::coordinate")]
    pub position: Vector,
    #[serde(deserialize_with = "limits::angle")]
    pub rotation: Rotation,
    #[serde(deserialize_with = "limits::length")]
    pub scale: Scale,
    /// Degrees a second round the vertical through `position`.
    #[serde(deserialize_with = "limits::angle")]
    pub spin: f64,
    pub keys: Vec<ObjectKey>,
    pub instances: Option<Instances>,
    pub moss: Option<Moss>,
    /// Whether it shades others from the sun. Left out, its material says.
    pub shadow: Option<bool>,
}

checked!(Object);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectKey {
    #[serde(deserialize_with = "limits::seconds")]
    pub time: f64,
    #[serde(deserialize_with = "limits::coordinate")]
    pub position: Option<Vector>,
    #[serde(deserialize_with = "limits::angle")]
    pub rotation: Option<Rotation>,
    #[serde(deserialize_with = "limits::length")]
    pub scale: Option<Scale>,
}

impl Default for Object {
    fn default() -> Self {
        Self {
            mesh: MeshSource::Brilliant(Brilliant::default()),
            material: Material::Gem(Gem::default()),
            position: Vector::default(),
            rotation: Rotation::default(),
            scale: Scale(DVec3::ONE),
            spin: 0.0,
            keys: Vec::new(),
            instances: None,
            moss: None,
            shadow: None,
        }
    }
}

impl Object {
    /// From the mesh's coordinates to the world's.
    pub fn transform(&self, time: Time) -> DAffine3 {
        let seconds = time.seconds();
        let keyed = |value: fn(&ObjectKey) -> Option<DVec3>| {
            interpolate(self.keys.iter().map(|key| (key.time, value(key))), seconds)
        };
        let rotation = keyed(|key| Some(key.rotation?.0)).map_or(self.rotation, Rotation);
        let scale = keyed(|key| Some(key.scale?.0)).unwrap_or(self.scale.0);
        let position = keyed(|key| Some(key.position?.0)).unwrap_or(self.position.0);
        DAffine3::from_mat3_translation(rotation.spun(self.spin * seconds) * DMat3::from_diagonal(scale), position)
    }

    pub fn casts_shadow(&self) -> bool {
        self.shadow.unwrap_or(self.material.casts_shadows())
    }

    /// Its own, or its soil's.
    pub fn moss(&self) -> Option<Moss> {
        let grounds = if let Material::Soil(soil) = &self.material { soil.moss.clone() } else { None };
        self.moss.clone().or(grounds.map(Moss::from))
    }

    /// Whether its material can be drawn on more than one instance of a mesh.
    pub(crate) fn takes_instances(&self) -> bool {
        self.material.is_opaque() || matches!(self.material, Material::Gem(_) | Material::Glass(_))
    }

    /// How many times it is drawn, which is once if it has no `instances`.
    pub(crate) fn copy_count(&self) -> usize {
        self.instances.as_ref().map_or(1, Instances::count)
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.instances.is_none() || self.takes_instances(),
            "only opaque surfaces, gems and glass take `instances`"
        );
        ensure!(self.moss.is_none() || self.material.is_opaque(), "only opaque surfaces take `moss`");
        ensure!(
            self.moss.is_none() || self.material != Material::Own,
            "`moss` does not grow on a file's `Own` materials"
        );
        ensure!(
            self.shadow != Some(true)
                || !matches!(self.material, Material::Water(_) | Material::Bubbles(_) | Material::Jelly(_)),
            "water, bubbles and jelly do not have the shape of their mesh, so they take no `shadow`"
        );
        if let Material::Foil(Foil { strip, .. }) = &self.material {
            let clearance = strip.centre.0.cross(strip.axis.0).length();
            ensure!(
                clearance > 0.0,
                "the `strip` needs an `axis`, and a `centre` from which it does not point at the card"
            );
        }
        ensure!(self.instances.as_ref().is_none_or(|it| it.count() > 0), "the list of `instances` is empty");
        let has_two = self.moss.is_some() && matches!(&self.material, Material::Soil(soil) if soil.moss.is_some());
        ensure!(!has_two, "give `moss` to the soil or to the object, and not both");
        check_order(self.keys.iter().map(|key| key.time))
    }
}
