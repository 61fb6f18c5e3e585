// Node loads this before any program. It makes Jest, Vitest and Mocha write down each test's outcome.
'use strict'
const fs = require('fs')
const path = require('path')

const folder = process.env.SKEPTIC_REPORTS || ''
const args = process.argv.slice(2)
const program = folder && fs.existsSync(process.argv[1] || '') ? fs.realpathSync(process.argv[1]) : ''

/**
 * Makes an empty report, which stands for a run that did not finish.
 * @param {string} format
 * @returns {string}
 */
function begin(format) {
  delete process.env.SKEPTIC_REPORTS // a test that runs tests reports only itself
  const file = path.join(folder, `${format}.${process.pid}-${Date.now()}`)
  fs.writeFileSync(file, '')
  return file
}

/**
 * @param {string[]} options
 * @returns {void}
 */
function addOptions(options) {
  const end = process.argv.indexOf('--', 2)
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...options)
}

/**
 * @param {string} root the folder of Mocha's package
 * @returns {void}
 */
function watchMocha(root) {
  const runner = require(root).Runner.prototype
  const run = runner.run
  /** @param {unknown[]} given */
  runner.run = function (...given) {
    runner.run = run
    const report = fs.openSync(begin('events'), 'a')
    /** @type {(outcome: string, suite?: string, name?: string, message?: string) => number} */
    const write = (outcome, suite = '', name = '', message = '') => fs.writeSync(report, JSON.stringify({ suite, name, outcome, message }) + '\n')
    write('unfinished')
    this.prependListener('end', () => write('passed'))
    for (const [event, outcome] of Object.entries({ test: 'unfinished', pass: 'passed', fail: 'failed', pending: 'skipped' })) {
      this.on(event, (/** @type {{file?: string, fullTitle(): string}} */ test, /** @type {Error=} */ error) =>
        write(outcome, test.file, test.fullTitle(), error ? String(error.stack || error.message).slice(0, 16000) : ''))
    }
    return run.apply(this, given)
  }
}

const mocha = /^.*\/node_modules\/mocha(?=\/)/.exec(program)
if (args.some((arg) => /^(--(version|help|showConfig|listTests|outputFile)|(list|bench)$)/.test(arg))) {
  // It runs no test, or writes a report of its own that must stay where it is.
} else if (/\/node_modules\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(program)) {
  addOptions(['--json', '--outputFile=' + begin('jest')])
} else if (/\/node_modules\/vitest\/vitest\.mjs$/.test(program)) {
  const shown = args.some((arg) => arg.startsWith('--reporter')) ? [] : ['--reporter=default']
  addOptions([...shown, '--reporter=json', '--outputFile.json=' + begin('jest')])
} else if (mocha) {
  watchMocha(mocha[0])
}
