// drei's MeshRefractionMaterial: one BVH-traced path per colour channel.
import { MeshRefractionMaterial } from '@react-three/drei/materials/MeshRefractionMaterial.js'
import { ACESFilmicToneMapping, Mesh, PerspectiveCamera, Scene } from 'three'
import { MeshBVH, MeshBVHUniformStruct, SAH } from 'three-mesh-bvh'
import { loadEnvironment } from './environment.js'
import { gemGeometry } from './gem.js'

/** @type {import('./bench.js').Workload} */
export default async function create(renderer, { width, height }) {
  renderer.toneMapping = ACESFilmicToneMapping
  const camera = new PerspectiveCamera(35, width / height, 0.1, 100)
  camera.position.set(0, 2.3, 3.3)
  camera.lookAt(0, -0.1, 0)

  const environment = await loadEnvironment()
  const geometry = gemGeometry()
  const bvh = new MeshBVHUniformStruct()
  bvh.updateFrom(new MeshBVH(geometry.clone(), { strategy: SAH }))

  // FAST_CHROMA stays undefined. The CUBEUV values only let an unused shader chunk compile.
  const defines = { CHROMATIC_ABERRATIONS: '', CUBEUV_TEXEL_WIDTH: '1.0', CUBEUV_TEXEL_HEIGHT: '1.0', CUBEUV_MAX_MIP: '1.0' }
  const material = Object.assign(new MeshRefractionMaterial({ defines }), {
    envMap: environment, bvh, bounces: 5, ior: 2.417, aberrationStrength: 0.01, fresnel: 1,
    viewMatrixInverse: camera.matrixWorld,
    projectionMatrixInverse: camera.projectionMatrixInverse
  })
  // @ts-expect-error drei types `envMap` as null, which leaves the material no type
  material.resolution.set(width, height)

  const scene = new Scene().add(new Mesh(geometry, material))
  scene.background = environment
  return () => renderer.render(scene, camera)
}
