// Times one three.js workload in Chromium.
import { readFileSync, readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { build } from 'esbuild'
import { chromium } from 'playwright-core'

/** @typedef {{module: string, warmup?: number, preset?: string, grid?: number[]}} Peer */

// This is ANGLE's software Vulkan mode, and the loader has been pointed at lavapipe.
const FLAGS = [
  '--use-gl=angle', '--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--enable-gpu', '--ignore-gpu-blocklist',
  '--disable-gpu-watchdog', '--disable-quic', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-sync'
]

/**
 * Serves the bundled workload and the packages' own textures on loopback.
 * @param {string} module
 */
async function serve(module) {
  const contents = `import create from './${module}.js'; import bench from './bench.js'; window.bench = bench(create)`
  const bundle = await build({ stdin: { contents, resolveDir: 'peers' }, bundle: true, format: 'esm', write: false })
  /** @type {Map<string | undefined, [string, () => string | Uint8Array]>} */
  const routes = new Map()
  routes.set('/', ['text/html', () => '<link rel="icon" href="data:,"><script type="module" src="/main.js"></script>'])
  routes.set('/main.js', ['text/javascript', () => bundle.outputFiles[0].contents])
  for (const name of ['clouds', 'atmosphere']) {
    const folder = `node_modules/@takram/three-${name}/assets`
    for (const file of readdirSync(folder)) {
      routes.set(`/${name}/${file}`, ['application/octet-stream', () => readFileSync(`${folder}/${file}`)])
    }
  }
  const server = createServer((request, response) => {
    const [type, body] = routes.get(request.url) ?? []
    // Cross-origin isolation gives performance.now() its finest resolution.
    const isolation = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' }
    response.writeHead(body ? 200 : 404, { 'Content-Type': type ?? 'text/plain', ...isolation }).end(body?.())
  })
  await new Promise(resolve => server.listen(0, '127.0.0.1', () => resolve(null)))
  return server
}

/**
 * The milliseconds of each frame. A page error, a blank picture or another driver is a failure.
 * @param {Peer} peer
 * @param {number} width
 * @param {number} height
 * @param {number} frames
 * @returns {Promise<number[]>}
 */
export async function timePeer(peer, width, height, frames) {
  const server = await serve(peer.module)
  const browser = await chromium.launch({ executablePath: '/usr/bin/chromium', args: FLAGS })
  try {
    const [page, errors] = [await browser.newPage(), /** @type {string[]} */ ([])]
    page.on('pageerror', error => errors.push(error.message))
    page.on('console', message => {
      if (message.type() === 'error' || message.text().includes('INVALID_')) errors.push(message.text())
    })
    await page.goto(`http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/`)
    /** @type {{driver: string, times: number[]}} */
    const { driver, times } = await page.evaluate(`window.bench(${JSON.stringify({ warmup: 4, ...peer, width, height, frames })})`)
    if (!/Vulkan.*llvmpipe/.test(driver)) errors.push(`the peer ran on ${driver}`)
    if (errors.length) throw new Error(errors.slice(0, 3).join('\n'))
    return times
  } finally {
    await browser.close()
    server.close()
  }
}
