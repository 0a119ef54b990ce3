// The noise textures hold bytes. These map the signed ones on to the range from 0 to 1, and back.
#ifndef CLOUDS_NOISE_ENCODING_GLSL
#define CLOUDS_NOISE_ENCODING_GLSL

// Weather that is lower than this is too clear for any front or anvil to make a cloud of.
const float MIN_STORED_WEATHER = -0.75;

vec4 encode_weather(vec4 weather) { return (weather - MIN_STORED_WEATHER) / (1.0 - MIN_STORED_WEATHER); }
float decode_weather(float stored) { return mix(MIN_STORED_WEATHER, 1.0, stored); }

vec4 encode_curl(vec3 direction) { return vec4(0.5 + 0.5 * direction, 0.0); }
vec3 decode_curl(vec4 texel) { return 2.0 * texel.xyz - 1.0; }

#endif
