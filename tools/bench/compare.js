// Frame times at 640x360. The two sides take turns, so that a noisy machine slows both.
import { timePeer } from './browser.js'
import { median, profile } from './measure.js'

/**
 * Each has a scene of its name here, and a module in `peers`.
 * @type {Record<string, {quality?: string, peer: import('./browser.js').Peer}>}
 */
export const WORKLOADS = {
  diamond: { peer: { module: 'diamond' } },
  glass: { peer: { module: 'glass' } },
  'particles-100k': { peer: { module: 'particles', grid: [400, 250] } },
  'particles-1m': { peer: { module: 'particles', grid: [1000, 1000] } },
  // The clouds' temporal upscale needs 16 frames to fill its history.
  'clouds-low': { quality: 'low', peer: { module: 'clouds', preset: 'low', warmup: 16 } },
  'clouds-high': { peer: { module: 'clouds', preset: 'high', warmup: 16 } }
}

/**
 * @param {string[]} names
 * @param {number} rounds
 */
export async function compare(names, rounds) {
  if (names.length) console.log('| Scene | three.js | Ours | Ratio | Its range |\n| --- | --- | --- | --- | --- |')
  for (const name of names) {
    const { quality = 'high', peer } = WORKLOADS[name]
    const [ours, theirs] = /** @type {number[][]} */ ([[], []])
    for (let round = 0; round < rounds; round++) {
      ours.push(profile(`${name}.ron`, '--quality', quality))
      theirs.push(median(await timePeer(peer, 640, 360, 8)))
    }
    const ratios = theirs.map((ms, round) => ms / ours[round])
    const [ratio, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map(it => it.toFixed(1))
    console.log(`| \`${name}\` | ${median(theirs).toFixed(0)} ms | ${median(ours).toFixed(0)} ms | ${ratio} | ${least} to ${most} |`)
  }
}
