// A GPU fountain: GPUComputationRenderer ping-pong, drawn as velocity-stretched additive quads.
import {
  AdditiveBlending, BufferAttribute, BufferGeometry, Mesh, ShaderMaterial, Vector2
} from 'three'
import { GPUComputationRenderer } from 'three/addons/misc/GPUComputationRenderer.js'
import { STEP, fountainView } from './fountain.js'

// Both passes see the same old state and hash, so they agree on when and how a particle respawns.
const COMMON = /* glsl */ `
  uniform float dt;
  uniform uint tick;

  vec3 hash(uvec3 v) { // PCG3D, in [0, 1]
    v = v * 1664525u + 1013904223u;
    v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
    v ^= v >> 16u;
    v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
    return vec3(ivec3(v >> 8u)) / 16777215.0;
  }

  // Velocity (uniform in a 35 degree cone about +Y, 4 to 8 m/s) and lifespan (2 to 4 s).
  vec4 launch() {
    vec3 r = hash(uvec3(gl_FragCoord.xy, tick));
    float y = mix(0.819152, 1.0, r.x), angle = 6.283185 * r.y, side = sqrt(1.0 - y * y);
    vec3 direction = vec3(side * cos(angle), y, side * sin(angle));
    return vec4(direction * mix(4.0, 8.0, r.z), 2.0 + 2.0 * fract(r.z * 1024.0));
  }`

const POSITION = COMMON + /* glsl */ `
  void main() {
    vec4 p = texelFetch(positionAge, ivec2(gl_FragCoord.xy), 0);
    vec4 v = texelFetch(velocityLife, ivec2(gl_FragCoord.xy), 0);
    float overdue = p.w + dt - v.w;
    gl_FragColor = overdue >= 0.0 ? vec4(launch().xyz, 1.0) * overdue : p + vec4(v.xyz, 1.0) * dt;
  }`

const VELOCITY = COMMON + /* glsl */ `
  // Analytic curl of one octave of vector value noise: eight hashes, no finite differences.
  vec3 curl(vec3 p) {
    uvec3 cell = uvec3(ivec3(floor(p)));
    vec3 f = fract(p), w = f * f * (3.0 - 2.0 * f), slope = 6.0 * f * (1.0 - f), sum = vec3(0.0);
    for (int i = 0; i < 8; i++) {
      ivec3 corner = ivec3(i, i >> 1, i >> 2) & 1;
      vec3 k = mix(1.0 - w, w, vec3(corner));
      vec3 gradient = (vec3(corner) * 2.0 - 1.0) * slope * k.yzx * k.zxy;
      sum += cross(gradient, hash(cell + uvec3(corner)) * 2.0 - 1.0);
    }
    return sum;
  }

  void main() {
    vec4 p = texelFetch(positionAge, ivec2(gl_FragCoord.xy), 0);
    vec4 v = texelFetch(velocityLife, ivec2(gl_FragCoord.xy), 0);
    vec3 force = 3.0 * curl(0.8 * p.xyz) + vec3(0.0, -3.0, 0.0) - 0.5 * v.xyz;
    gl_FragColor = p.w + dt - v.w >= 0.0 ? launch() : vec4(v.xyz + force * dt, v.w);
  }`

// Each quad is 3 px wide, and 3 px plus 1/60 s of screen motion long.
const VERTEX = /* glsl */ `
  uniform sampler2D positionAge, velocityLife;
  uniform vec2 halfSize;
  uniform float gain;
  varying vec2 corner;
  varying vec3 tint;

  void main() {
    int id = gl_VertexID >> 2;
    ivec2 texel = ivec2(id % COLUMNS, id / COLUMNS);
    corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) * 2.0 - 1.0;
    vec4 p = texelFetch(positionAge, texel, 0), v = texelFetch(velocityLife, texel, 0);
    vec4 head = projectionMatrix * (viewMatrix * vec4(p.xyz, 1.0));
    vec4 tail = projectionMatrix * (viewMatrix * vec4(p.xyz - v.xyz / 60.0, 1.0));
    vec2 motion = (head.xy / head.w - tail.xy / tail.w) * halfSize;
    vec2 along = normalize(motion + 1e-6), across = vec2(-along.y, along.x);
    vec2 offset = corner.x * (1.5 * along + 0.5 * motion) + corner.y * 1.5 * across;
    gl_Position = head + vec4(offset / halfSize * head.w, 0.0, 0.0);
    tint = vec3(1.0, 0.4, 0.1) * gain * (1.0 - p.w / v.w);
  }`

const FRAGMENT = /* glsl */ `
  varying vec2 corner;
  varying vec3 tint;
  void main() { gl_FragColor = vec4(tint * max(1.0 - dot(corner, corner), 0.0), 1.0); }`

// All the quads in one index buffer, which is faster than instancing on Mesa's CPU drivers.
/** @param {number} count */
function quadGeometry(count) {
  const QUAD = [0, 1, 2, 2, 1, 3]
  const indices = new Uint32Array(6 * count).map((_, i) => 4 * Math.floor(i / 6) + QUAD[i % 6])
  return new BufferGeometry().setIndex(new BufferAttribute(indices, 1))
}

/** @type {import('./bench.js').Workload} */
export default async function create(renderer, { width, height, grid: [columns, rows] }) {
  const count = columns * rows
  const compute = new GPUComputationRenderer(columns, rows, renderer)

  // Every particle starts as a placeholder that expires within 3 s.
  const staggered = compute.createTexture()
  const lives = /** @type {Float32Array} */ (staggered.image.data)
  for (let i = 0; i < count; i++) lives[4 * i + 3] = 3 * (i * 0.618034 % 1)
  const position = compute.addVariable('positionAge', POSITION, compute.createTexture())
  const velocity = compute.addVariable('velocityLife', VELOCITY, staggered)
  const clock = { dt: { value: 0 }, tick: { value: 0 } }
  for (const variable of [position, velocity]) {
    compute.setVariableDependencies(variable, [position, velocity])
    Object.assign(variable.material.uniforms, clock)
  }
  const error = compute.init()
  if (error) throw new Error(error)

  /** @type {Record<string, import('three').IUniform>} */
  const uniforms = {
    positionAge: { value: null },
    velocityLife: { value: null },
    halfSize: { value: new Vector2(width / 2, height / 2) },
    gain: { value: 1e4 / count }
  }
  const quads = new Mesh(quadGeometry(count), new ShaderMaterial({
    defines: { COLUMNS: columns }, uniforms, vertexShader: VERTEX, fragmentShader: FRAGMENT,
    blending: AdditiveBlending, depthTest: false, depthWrite: false
  }))
  quads.frustumCulled = false
  const draw = fountainView(renderer, width, height, quads)

  /** @param {number} dt */
  function simulate(dt) {
    clock.dt.value = dt
    clock.tick.value++
    compute.compute()
    uniforms.positionAge.value = compute.getCurrentRenderTarget(position).texture
    uniforms.velocityLife.value = compute.getCurrentRenderTarget(velocity).texture
  }
  // Six seconds bring it to its steady state.
  for (let i = 0; i < 60; i++) simulate(0.1)
  return () => {
    simulate(STEP)
    draw()
  }
}
