// An opaque or alpha-masked glTF material.
#version 460
#include "materials/pbr.glsl"

MaterialInputs evaluate_material(SurfacePoint point) { return gltf_inputs(point); }

#include "opaque/material_main.glsl"
