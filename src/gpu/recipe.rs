//! What each pipeline was made from, so that it can be made again on another device.

use std::rc::Rc;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::{Constants, Device, Pipeline, Raster, Shader};
use crate::analysis::log::PipelineId;

type Make = dyn Fn(&Rc<Device>) -> Result<Pipeline>;

/// All that is needed to make one pipeline.
#[derive(Clone)]
pub(crate) struct Recipe {
    /// The compute shader, or the vertex shader and then any fragment shader.
    pub(super) shaders: Vec<&'static Shader>,
    pub(super) constants: Constants,
    pub(super) make: Rc<Make>,
    pub id: PipelineId,
}

impl Recipe {
    pub(super) fn compute(shader: &'static Shader, constants: &Constants) -> Self {
        let kept = constants.clone();
        Self::new(vec![shader], constants, "", Rc::new(move |device| Pipeline::specialized(device, shader, &kept)))
    }

    pub(super) fn raster(raster: &Raster) -> Self {
        let Raster { vertex, fragment, state, vertices, .. } = *raster;
        let targets = raster.targets.to_vec();
        let constants = raster.constants.clone();
        let fixed_state = format!("{targets:?} {state:?} {vertices:?}");
        let make = move |device: &Rc<Device>| {
            Pipeline::raster(
                device,
                &Raster { vertex, fragment, targets: &targets, state, vertices, constants: &constants },
            )
        };
        Self::new([vertex].into_iter().chain(fragment).collect(), raster.constants, &fixed_state, Rc::new(make))
    }

    fn new(shaders: Vec<&'static Shader>, constants: &Constants, fixed_state: &str, make: Rc<Make>) -> Self {
        let names: Vec<_> = shaders.iter().map(|shader| shader.name).collect();
        let description = format!("{names:?} {:?} {fixed_state}", constants.resolve(&shaders));
        Self { shaders, constants: constants.clone(), make, id: PipelineId(xxh3_64(description.as_bytes())) }
    }

    /// The specialization constants of the shader at this index, as `NAME=VALUE`.
    pub(super) fn variant(&self, index: usize) -> String {
        let values = self.constants.resolve(&self.shaders).swap_remove(index);
        let pairs = self.shaders[index].constants.iter().zip(values);
        pairs.map(|(declared, resolved)| format!("{}={}", declared.name, resolved.value)).collect::<Vec<_>>().join(" ")
    }
}

impl Device {
    /// The recipe of each distinct pipeline that has been made on this device.
    pub(crate) fn recipes(&self) -> Vec<Recipe> {
        self.recipes.borrow().values().cloned().collect()
    }
}
