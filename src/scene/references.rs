//! The places where a scene names an object by its index, which must follow when the list of objects changes.

use anyhow::{Result, ensure};

use super::{EmitterShape, Instances, Scene};

/// One field that holds the index of an object.
struct Reference<'a> {
    /// The field's path, as `--set` spells it.
    path: String,
    index: &'a mut u32,
}

impl Scene {
    /// Removes an object, and renumbers every reference to those after it.
    /// It fails, and changes nothing, if the scene refers to that object itself.
    pub fn remove_object(&mut self, removed: usize) -> Result<()> {
        let references = self.object_references();
        for Reference { path, index } in &references {
            ensure!(**index as usize != removed, "object {removed} stays, since `{path}` names it");
        }
        for Reference { index, .. } in references {
            if *index as usize > removed {
                *index -= 1;
            }
        }
        self.objects.remove(removed);
        Ok(())
    }

    fn object_references(&mut self) -> Vec<Reference<'_>> {
        let mut references = Vec::new();
        for (object_index, object) in self.objects.iter_mut().enumerate() {
            if let Some(Instances::Scatter(scatter)) = &mut object.instances {
                let path = format!("objects.{object_index}.instances.on");
                references.push(Reference { path, index: &mut scatter.on });
            }
        }
        for (spell_index, spell) in self.spells.iter_mut().enumerate() {
            if let Some(index) = &mut spell.stage.cast_on {
                references.push(Reference { path: format!("spells.{spell_index}.stage.cast_on"), index });
            }
            if let Some(index) = &mut spell.stage.target_on {
                references.push(Reference { path: format!("spells.{spell_index}.stage.target_on"), index });
            }
            for (layer_index, layer) in spell.layers.iter_mut().enumerate() {
                if let EmitterShape::Surface(surface) = &mut layer.emitter.shape {
                    let path = format!("spells.{spell_index}.layers.{layer_index}.emitter.shape.object");
                    references.push(Reference { path, index: &mut surface.object });
                }
            }
        }
        references
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each kind of reference names another of the four objects from `first` on.
    fn scene(before: &str, first: u32, after: &str) -> Scene {
        let [ground, caster, target, surface] = [0, 1, 2, 3].map(|offset| first + offset);
        let source = format!(
            "Scene(
                objects: [{before} (), (), (), (), (material: Lit(), instances: Scatter(on: {ground})), {after}],
                spells: [(
                    stage: (cast_on: {caster}, target_on: {target}),
                    layers: [(emitter: (shape: Surface(object: {surface})))],
                )],
            )"
        );
        Scene::parse(&source, "test").unwrap()
    }

    #[test]
    fn every_reference_keeps_its_object_when_another_is_removed() {
        let mut edited = scene("(mesh: Cube),", 1, "(mesh: Cube)");
        edited.remove_object(6).unwrap();
        assert_eq!(edited, scene("(mesh: Cube),", 1, ""));
        edited.remove_object(0).unwrap();
        assert_eq!(edited, scene("", 0, ""));
    }

    #[test]
    fn an_object_that_is_referred_to_stays_and_nothing_is_renumbered() {
        let mut edited = scene("", 0, "");
        for (index, field) in ["instances.on", "cast_on", "target_on", "shape.object"].into_iter().enumerate() {
            let refusal = edited.remove_object(index).unwrap_err().to_string();
            assert!(refusal.contains(field), "{refusal}");
            assert_eq!(edited, scene("", 0, ""));
        }
    }
}
