// A glTF material that hides what is behind it.
#version 460
#include "materials/pbr.glsl"

MaterialInputs evaluate_material(SurfacePoint point) { return gltf_inputs(point); }

#include "opaque/material_main.glsl"
