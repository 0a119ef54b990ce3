// @takram/three-clouds over its precomputed atmosphere. World axes: +X north, +Y up, +Z east.
import { AerialPerspectiveEffect, PrecomputedTexturesLoader } from '@takram/three-atmosphere'
import { CLOUD_SHAPE_DETAIL_TEXTURE_SIZE, CLOUD_SHAPE_TEXTURE_SIZE, CloudsEffect } from '@takram/three-clouds'
import { Ellipsoid, Geodetic, radians } from '@takram/three-geospatial'
import { EffectComposer, EffectPass, RenderPass, ToneMappingEffect, ToneMappingMode } from 'postprocessing'
import {
  Data3DTexture, HalfFloatType, LinearFilter, Matrix4, PerspectiveCamera, RedFormat, RepeatWrapping,
  Scene, TextureLoader, Vector3
} from 'three'
import { blueNoiseTexture } from './blue-noise.js'

const REPEAT = { wrapS: RepeatWrapping, wrapT: RepeatWrapping }

/** @param {string} file */
const loadImage = async file => Object.assign(await new TextureLoader().loadAsync(`/clouds/${file}`), REPEAT)

/**
 * @param {string} file
 * @param {number} size
 */
async function loadVolume(file, size) {
  const data = new Uint8Array(await (await fetch(`/clouds/${file}`)).arrayBuffer())
  return Object.assign(new Data3DTexture(data, size, size, size), REPEAT, {
    wrapR: RepeatWrapping, format: RedFormat, minFilter: LinearFilter, magFilter: LinearFilter, needsUpdate: true
  })
}

// A unit vector from degrees above the horizon and degrees east of north.
/**
 * @param {number} elevation
 * @param {number} azimuth
 */
const direction = (elevation, azimuth) =>
  new Vector3().setFromSphericalCoords(1, radians(90 - elevation), radians(90 - azimuth))

/** @type {import('./bench.js').Workload} */
export default async function create(renderer, { width, height, preset }) {
  renderer.toneMappingExposure = 10
  const camera = new PerspectiveCamera(50, width / height, 10, 1e5)
  camera.position.set(0, 300, 0)
  camera.lookAt(direction(15, 0).add(camera.position))
  camera.updateMatrixWorld()

  const origin = new Geodetic(radians(30), radians(35), 0).toECEF()
  const worldToECEF = Ellipsoid.WGS84.getNorthUpEastFrame(origin, new Matrix4())
  const sun = direction(30, 60).transformDirection(worldToECEF)

  const clouds = Object.assign(new CloudsEffect(camera), {
    qualityPreset: preset, coverage: 0.35, temporalUpscale: true,
    localWeatherTexture: await loadImage('local_weather.png'),
    turbulenceTexture: await loadImage('turbulence.png'),
    shapeTexture: await loadVolume('shape.bin', CLOUD_SHAPE_TEXTURE_SIZE),
    shapeDetailTexture: await loadVolume('shape_detail.bin', CLOUD_SHAPE_DETAIL_TEXTURE_SIZE)
  })
  const sky = new AerialPerspectiveEffect(camera, { sky: true, moon: false })
  const tables = await new PrecomputedTexturesLoader({ format: 'binary' }).loadAsync('/atmosphere')
  const stbnTexture = blueNoiseTexture()
  for (const effect of [clouds, sky]) {
    Object.assign(effect, tables, { stbnTexture })
    effect.worldToECEFMatrix.copy(worldToECEF)
    effect.sunDirection.copy(sun)
  }
  // The sky effect composites the clouds and their light shafts.
  clouds.events.addEventListener('change', () => {
    sky.overlay = clouds.atmosphereOverlay
    sky.shadow = clouds.atmosphereShadow
    sky.shadowLength = clouds.atmosphereShadowLength
  })

  const composer = new EffectComposer(renderer, { frameBufferType: HalfFloatType })
  composer.addPass(new RenderPass(new Scene(), camera))
  composer.addPass(new EffectPass(camera, clouds, sky, new ToneMappingEffect({ mode: ToneMappingMode.AGX })))
  return () => composer.render(1 / 60)
}
