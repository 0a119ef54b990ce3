// What rocky planets and gas giants share. Their patterns are functions of the direction from the centre, so they have
// no seam and no pinch at the poles.
#include "opaque/material.glsl"

const vec3 NORTH = vec3(0.0, 1.0, 0.0);

// A surface point, moved onto the unit sphere.
struct GlobePoint {
    vec3 direction;
    float footprint;  // the width of a sample, in radii
};

GlobePoint globe_point(SurfacePoint point) {
    float radius = max(length(point.model), 1e-20);
    GlobePoint globe;
    globe.direction = point.model / radius;
    globe.footprint = point.footprint / (point.instance.scale * radius);
    return globe;
}

// The share of sunlight that reaches the ground through air whose optical depth straight up is `optical_depth`.
// The path is long at the terminator, and reddens the light there.
vec3 sun_through_air(SurfacePoint point, vec3 direction, vec3 optical_depth) {
    // Most of what the air scatters still gets down, as skylight.
    const float LOST_SHARE = 0.3;
    // The planet's curve keeps the path finite where the sun is on the horizon.
    const float HORIZON_COSINE = 0.09;
    float sun_cosine = max(dot(point.to_world * direction, frame.sun.axes[2]), 0.0);
    return exp(-LOST_SHARE * optical_depth / (HORIZON_COSINE + sun_cosine));
}
