#ifndef MOSS_FOOTING_GLSL
#define MOSS_FOOTING_GLSL

// How well a face holds moss, by the upward part of its normal in the world. An `upward` of -1 lets it grow anywhere.
float moss_footing(float upward, float normal_y) {
    return upward == -1.0 ? 1.0 : smoothstep(upward, upward + 0.3, normal_y);
}

#endif
