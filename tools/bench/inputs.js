// Writes the peers' own meshes and panorama to `inputs`, where the matching scenes find them.
import { mkdirSync, writeFileSync } from 'node:fs'
import { Mesh, TorusKnotGeometry } from 'three'
import { OBJExporter } from 'three/addons/exporters/OBJExporter.js'
import { STLExporter } from 'three/addons/exporters/STLExporter.js'
import { environmentExr } from './peers/environment.js'
import { gemGeometry } from './peers/gem.js'
import { knotGeometry } from './peers/knot.js'

export function writeInputs() {
  mkdirSync('inputs', { recursive: true })
  writeFileSync('inputs/gem.obj', new OBJExporter().parse(new Mesh(gemGeometry())))
  writeFileSync('inputs/knot.obj', new OBJExporter().parse(new Mesh(knotGeometry())))
  writeFileSync('inputs/environment.exr', environmentExr())
}

/**
 * The glass scene's knot with about this many triangles. Returns its path.
 * @param {number} triangles
 */
export function writeKnot(triangles) {
  const [around, path] = [Math.round(Math.sqrt(triangles / 16)), `inputs/knot-${triangles}.stl`]
  const knot = new Mesh(new TorusKnotGeometry(1, 0.35, 8 * around, around, 2, 3))
  writeFileSync(path, new STLExporter().parse(knot, { binary: true }))
  return path
}
