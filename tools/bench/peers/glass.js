// MeshTransmissionMaterial with its backside pass: three full-size renders a frame.
import { MeshTransmissionMaterial } from '@pmndrs/vanilla/materials/MeshTransmissionMaterial.js'
import {
  ACESFilmicToneMapping, BackSide, FrontSide, HalfFloatType, Mesh, PerspectiveCamera, Scene, WebGLRenderTarget
} from 'three'
import { loadEnvironment } from './environment.js'
import { knotGeometry } from './knot.js'

/** @type {import('./bench.js').Workload} */
export default async function create(renderer, { width, height }) {
  renderer.toneMapping = ACESFilmicToneMapping
  const camera = new PerspectiveCamera(35, width / height, 0.1, 100)
  camera.position.set(0, 0, 11)

  const behind = new WebGLRenderTarget(width, height, { type: HalfFloatType })
  const inside = new WebGLRenderTarget(width, height, { type: HalfFloatType })
  /**
   * @param {import('three').Side} side
   * @param {WebGLRenderTarget} target
   */
  const surface = (side, target) => Object.assign(
    new MeshTransmissionMaterial({
      samples: 8, chromaticAberration: 0.06, anisotropicBlur: 0.1, roughness: 0, thickness: 0.35,
      // @ts-expect-error the package types it as null
      buffer: target.texture
    }),
    { side, ior: 1.5 }
  )
  const back = surface(BackSide, behind)
  const front = surface(FrontSide, inside)

  const knot = new Mesh(knotGeometry(), front)
  const scene = new Scene().add(knot)
  scene.background = scene.environment = await loadEnvironment()

  /**
   * @param {WebGLRenderTarget | null} target
   * @param {typeof front | null} material
   */
  function pass(target, material) {
    knot.visible = material !== null
    knot.material = material ?? front
    renderer.setRenderTarget(target)
    renderer.render(scene, camera)
  }

  return () => {
    pass(behind, null)
    pass(inside, back)
    pass(null, front)
  }
}
