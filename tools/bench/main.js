// Prints the two tables of docs/figures.md.
import { readdirSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { WORKLOADS, compare } from './compare.js'
import { writeInputs } from './inputs.js'
import { sweep } from './sweep.js'

const known = [...Object.keys(WORKLOADS), 'sweeps']
const { values, positionals } = parseArgs({ allowPositionals: true, options: { rounds: { type: 'string', default: '3' } } })
const [names, rounds] = [positionals.length ? positionals : known, Number(values.rounds)]
if (!names.every(name => known.includes(name)) || !(rounds >= 1)) {
  console.error(`usage: tools/bench/run [--rounds N] [${known.join(' | ')}]...`)
  process.exit(2)
}

// Both sides get lavapipe and no other driver.
const drivers = '/usr/share/vulkan/icd.d'
const lavapipe = readdirSync(drivers).find(name => name.startsWith('lvp_icd') && !name.includes('i686'))
process.env.VK_DRIVER_FILES = process.env.VK_ICD_FILENAMES = `${drivers}/${lavapipe}`

writeInputs()
await compare(names.filter(name => name !== 'sweeps'), rounds)
if (names.includes('sweeps')) sweep()
