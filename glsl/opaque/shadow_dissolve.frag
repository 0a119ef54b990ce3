// What has dissolved casts no shadow.
#version 460
#include "opaque/mask_dissolve.glsl"

void main() {
    if (is_masked()) discard;
}
