// The page's half of the timer.
import { WebGLRenderer } from 'three'

/**
 * @typedef {object} Options
 * @property {number} width
 * @property {number} height
 * @property {number} warmup frames that are not timed
 * @property {number} frames
 * @property {'low' | 'high'} preset of the clouds
 * @property {[number, number]} grid of the particles
 *
 * @typedef {(renderer: WebGLRenderer, options: Options) => Promise<() => void>} Workload
 * Sets a scene up, and gives the function that submits one frame of it.
 */

/** @param {Workload} create */
export default create => async (/** @type {Options} */ options) => {
  const { width, height, warmup, frames } = options
  // The canvas stays out of the document, so no compositing is timed.
  const renderer = new WebGLRenderer({ antialias: false, preserveDrawingBuffer: true })
  renderer.setSize(width, height, false)
  const [gl, frame, pixels] = [renderer.getContext(), await create(renderer, options), new Uint8Array(4 * width * height)]

  // Reading one pixel waits for all the GPU's work.
  const times = Array.from({ length: 1 + warmup + frames }, () => {
    const start = performance.now()
    frame()
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixels)
    return performance.now() - start
  })
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels)
  if (gl.isContextLost() || new Set(new Uint32Array(pixels.buffer)).size < 2) throw new Error('the picture is blank')
  const driver = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)
  return { driver, times: times.slice(-frames) }
}
