// How cost grows: each row has ten times as much in one column as in the one before.
import { writeKnot } from './inputs.js'
import { load, profile } from './measure.js'

/**
 * @template T
 * @param {string} title
 * @param {T[]} steps
 * @param {(step: T) => string} measure
 */
function row(title, steps, measure) {
  console.log(`| ${title} | ${steps.map(measure).join(' | ')} |`)
}

/** @param {number} value */
const ms = value => `${value.toFixed(value < 10 ? 1 : 0)} ms`

export function sweep() {
  console.log('\n| What grows | 1 | 10 | 100 |\n| --- | --- | --- | --- |')
  for (const scene of ['diamond', 'glass', 'particles-100k', 'clouds-high']) {
    row(`Pixels from 23,000, \`${scene}\``, ['202x114', '640x360', '2024x1138'], size => ms(profile(`${scene}.ron`, '--size', size)))
  }
  row('Particles from 10,000', [1e4, 1e5, 1e6], count => ms(profile('particles-1m.ron', '--set', `spells.0.layers.0.count=${count}`)))
  const knots = [1e4, 1e5, 1e6].map(writeKnot)
  for (const material of ['lit', 'glass', 'gem']) {
    row(`Triangles from 10,000, as \`${material}\``, knots, knot => ms(profile(knot, '--material', material)))
    row('The same, to load', knots, knot => {
      const { seconds, megabytes } = load(knot, '--material', material)
      return `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`
    })
  }
}
