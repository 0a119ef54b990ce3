// Runs the release build.
import { execFileSync, spawnSync } from 'node:child_process'
import { resolve } from 'node:path'

const PROGRAM = resolve('../..', process.env.CARGO_TARGET_DIR ?? 'target', 'release/spellglass')

/**
 * The mean milliseconds of a frame in the steady state. A mean, because clouds renew their shadows only in some frames.
 * @param {string} scene
 * @param {string[]} flags
 * @returns {number}
 */
export function profile(scene, ...flags) {
  const size = flags.includes('--size') ? [] : ['--size', '640x360']
  const command = ['profile', scene, ...size, '--time', '6', '--frames', '36', '--json', ...flags]
  return JSON.parse(execFileSync(PROGRAM, command, { encoding: 'utf8' })).wall_ms.mean
}

/**
 * The seconds from a file to a tiny picture of it, and the peak megabytes. The first run fills the caches.
 * @param {string} scene
 * @param {string[]} flags
 */
export function load(scene, ...flags) {
  const command = ['-f', '%e %M', PROGRAM, 'render', scene, '--size', '64x36', '-o', 'inputs/loaded.png', ...flags]
  const [, { status, stderr }] = [0, 1].map(() => spawnSync('/usr/bin/time', command, { encoding: 'utf8' }))
  if (status !== 0) throw new Error(stderr)
  const [seconds, kilobytes] = stderr.trim().split(/\s/).slice(-2).map(Number)
  return { seconds, megabytes: kilobytes / 1024 }
}

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}
