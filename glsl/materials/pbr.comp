// A glTF material that hides what is behind it.
#version 460
#include "materials/pbr.glsl"

Finish finish_of(Point point) { return surface_of(point, unpack_chart(point.model.z)); }

#include "surface/finish.glsl"
