// What rocky planets and gas giants share.

// The sun's way in through the air is long at the terminator, and reddens it. Most of what the air scatters still
// gets down, as skylight.
vec3 sun_through_air(SurfacePoint point, vec3 direction, vec3 depth) {
    return exp(-0.3 * depth / (0.09 + max(dot(point.to_world * direction, frame.sun.axes[2]), 0.0)));
}
