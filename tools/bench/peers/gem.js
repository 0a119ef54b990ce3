// A round brilliant of girdle radius 1, table up (+Y), with Tolkowsky's angles.
import { MathUtils, Vector3 } from 'three'
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js'

const CROWN_SLOPE = Math.tan(MathUtils.degToRad(34.5))
const PAVILION_SLOPE = Math.tan(MathUtils.degToRad(40.75))
const HALF_GIRDLE = 0.02
const TABLE_RADIUS = 0.56
const STAR_RADIUS = 0.76
const LOWER_RADIUS = 0.23

/**
 * @param {number} count
 * @param {number} phase
 * @param {number} radius
 * @param {number} y
 */
function ring(count, phase, radius, y) {
  return Array.from({ length: count }, (_, i) => {
    const angle = 2 * Math.PI * (i + phase) / count
    return new Vector3(radius * Math.cos(angle), y, radius * Math.sin(angle))
  })
}

export function gemGeometry() {
  // Heights on the main facets' planes, at a distance along the facet's own direction.
  /** @param {number} distance */
  const crown = distance => HALF_GIRDLE + (1 - distance) * CROWN_SLOPE
  /** @param {number} distance */
  const pavilion = distance => -HALF_GIRDLE - (1 - distance) * PAVILION_SLOPE
  const between = Math.cos(Math.PI / 8)
  return new ConvexGeometry([
    ...ring(8, 0, TABLE_RADIUS, crown(TABLE_RADIUS)),
    ...ring(8, 0.5, STAR_RADIUS, crown(STAR_RADIUS * between)),
    ...ring(16, 0, 1, HALF_GIRDLE),
    ...ring(16, 0, 1, -HALF_GIRDLE),
    ...ring(8, 0.5, LOWER_RADIUS, pavilion(LOWER_RADIUS * between)),
    new Vector3(0, pavilion(0), 0)
  ])
}
