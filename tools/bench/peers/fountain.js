// The camera and bloom chain that both particle systems are drawn through.
import { ACESFilmicToneMapping, PerspectiveCamera, Scene, Vector2 } from 'three'
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js'
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js'
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js'
import { UnrealBloomPass } from 'three/addons/postprocessing/UnrealBloomPass.js'

export const STEP = 1 / 60

// Returns a function that draws `object` with bloom.
/**
 * @param {import('three').WebGLRenderer} renderer
 * @param {number} width
 * @param {number} height
 * @param {import('three').Object3D} object
 */
export function fountainView(renderer, width, height, object) {
  renderer.toneMapping = ACESFilmicToneMapping
  const camera = new PerspectiveCamera(45, width / height, 0.1, 100)
  camera.position.set(0, 2, 10)
  camera.lookAt(0, 2, 0)

  const composer = new EffectComposer(renderer)
  composer.addPass(new RenderPass(new Scene().add(object), camera))
  composer.addPass(new UnrealBloomPass(new Vector2(width, height), 0.3, 0.4, 1))
  composer.addPass(new OutputPass())
  return () => composer.render(STEP)
}
