// Installs, links, builds and tests Node packages for skeptic. The first argument names one
// of the steps at the end. It runs on Node 10 and later.
'use strict'
const { spawnSync } = require('child_process')
const fs = require('fs')
const path = require('path')

/** @type {(file: string) => string} */
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : '')
/** @type {(name: string) => string} */
const list = (name) => read(path.join(__dirname, name))
/** @type {(dir: string) => fs.Dirent[]} */
const entries = (dir) => (fs.existsSync(dir) ? fs.readdirSync(dir, { withFileTypes: true }) : [])
/** @type {(text: string) => string} */
const literal = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
const tree = path.resolve(__dirname, '../tree')

/**
 * @typedef {Record<string, string>} Names
 * @typedef {{name?: string, main?: string, bin?: string | Names, scripts?: Names, packageManager?: string, devEngines?: object,
 *   dependencies?: Names, devDependencies?: Names}} Manifest
 */

/** @type {(dir: string) => Manifest} */
function manifest(dir) {
  try {
    return JSON.parse(read(path.join(dir, 'package.json'))) || {}
  } catch (_) {
    return {} // a broken manifest is for the manager to report
  }
}

/** @type {(file: string, text: string) => void} */
function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true })
  fs.writeFileSync(file, text, { mode: 0o755 })
}

/** @type {(args: string[], env?: Names, cwd?: string) => number} */
function run(args, env, cwd) {
  const done = spawnSync(args[0], args.slice(1), { stdio: 'inherit', env: { ...process.env, ...env }, cwd })
  if (done.error) console.log(`error: ${args[0]} did not start: ${done.error.message}`)
  return done.error ? 127 : done.status === null ? 1 : done.status
}

/** @type {(dir: string, visit: (file: string, entry: fs.Dirent) => boolean) => void} visit says whether to enter a folder. */
function walk(dir, visit) {
  for (const entry of entries(dir)) {
    const file = path.join(dir, entry.name)
    if (visit(file, entry) && entry.isDirectory()) walk(file, visit)
  }
}

/** Leaves the manifests so that a manager installs what they ask for, and starts no other. @type {() => void} */
function prepareManifests() {
  const root = manifest('.')
  delete root.packageManager
  delete root.devEngines
  for (const pin of list('packages.txt').split('\n').filter(Boolean)) {
    const [, name, version] = /^(@?[^@<>=!~]+)(?:@|==)?(.*)$/.exec(pin) || []
    delete (root.dependencies || {})[name]
    root.devDependencies = { ...root.devDependencies, [name]: version.replace(/,/g, ' ') || '*' }
  }
  if (Object.keys(root).length > 0) write('package.json', JSON.stringify(root))
  for (const { name } of entries(path.join(__dirname, 'settings'))) write(name, list('settings/' + name))
  walk(tree, (file, { name }) => {
    const { scripts, ...rest } = name === 'package.json' ? manifest(path.dirname(file)) : /** @type {Manifest} */ ({})
    // Some versions run the project's own scripts even with scripts off.
    if (scripts) write(file, JSON.stringify(rest))
    // A manager links only the programs that exist.
    const bin = rest.bin
    for (const program of typeof bin === 'string' ? [bin] : Object.values(bin || {})) {
      const stub = path.resolve(file, '..', String(program))
      if (stub.startsWith(tree + '/') && !/\/\./.test(stub.slice(tree.length)) && !fs.existsSync(stub)) write(stub, '#!/usr/bin/env node\n')
    }
    return true
  })
}

/** Returns a dependency that the manifests or the lockfile take from a git host, or ''. @type {(lock: string) => string} */
function hostedDependency(lock) {
  let text = lock
  walk(tree, (file, { name }) => {
    const keys = name === 'package.json' ? Object.entries(manifest(path.dirname(file))) : []
    text += JSON.stringify(keys.filter(([key]) => /dependencies|overrides/i.test(key)))
    return true
  })
  const spec = /"(?!url"|funding"|deprecated")[^"]*":\s*"(git[+:@][^"]*|(github|gitlab|bitbucket|gist):[^"]*|https?:\/\/(www\.)?(github|gitlab|bitbucket)\.[^"]*|[\w.-]+\/[\w.-]+#[^"]*)"/.exec(text)
  return spec ? spec[1] : ''
}

/** @type {(store: string, day: string, npmRoot: string) => number} */
function download(store, day, npmRoot) {
  const [name, version] = list('manager.txt').split('@')
  const modern = { PATH: `${npmRoot}/bin:${process.env.PATH}` }
  const npm = ['npm', 'install', '--no-audit', '--no-fund', '--loglevel=error']
  /** @type {(commands: string[][], env: Names) => number} */
  const first = (commands, env) => (commands.some((args) => run(args, env) === 0) ? 0 : 1)
  let status = 0
  prepareManifests()
  if (name === 'npm') {
    const lock = read('npm-shrinkwrap.json') || read('package-lock.json')
    // npm runs the prepare script of a git dependency even with --ignore-scripts.
    const safe = [...npm, '--ignore-scripts', '--git=false', '--install-links=false', ...(lock ? [`--cache=${store}/npm`] : [])]
    // It gets one from GitHub without git, and only npm 11 leaves its script alone.
    const hosted = hostedDependency(lock)
    if (hosted && parseInt(String(spawnSync('npm', ['--version'], { env: { ...process.env, ...modern } }).stdout)) < 11) {
      console.log(`error: this npm would run the scripts of ${hosted} with network; install npm 11 or later`)
      return 1
    }
    const dated = [...safe, '--before=' + day]
    const legacy = '--legacy-peer-deps' // as before npm 7
    const old = lock ? /"lockfileVersion": 1\b/.test(lock) : day < '2021-10-26'
    status = first([...(old ? [] : [dated]), [...dated, legacy], [...safe, legacy]], modern)
  } else {
    const berry = name === 'yarn' && version !== '1'
    write(store + '/manager/package.json', '{}')
    status = run([...npm, '--ignore-scripts=false', `${berry ? '@yarnpkg/cli-dist' : name}@${version}`], modern, store + '/manager')
    // These too would run a git dependency's scripts.
    write(path.join(__dirname, 'bin/git'), '#!/bin/sh\necho "error: skeptic installs no dependency from git" >&2\nexit 1\n')
    const registry = String(spawnSync('npm', ['config', 'get', 'registry'], { cwd: store }).stdout).trim().replace(/\/$/, '')
    const env = { PATH: `${__dirname}/bin:${process.env.PATH}` }
    status = status || (name === 'pnpm' ? first(pnpmInstalls(day), env) : berry ? installBerry(version, registry, env) : installYarn(registry, env))
  }
  if (status === 0) keep(store)
  return status
}

/** @type {(day: string) => string[][]} */
function pnpmInstalls(day) {
  const safe = ['pnpm', 'install', '--ignore-scripts', '--ignore-pnpmfile', '--no-frozen-lockfile', '--reporter=append-only', '--config.strict-peer-dependencies=false']
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(day)) / 60000))
  return fs.existsSync('pnpm-lock.yaml') ? [safe] : [[...safe, '--config.minimum-release-age=' + minutes], safe]
}

/** @type {(registry: string, env: Names) => number} */
function installYarn(registry, env) {
  write('yarn.lock', read('yarn.lock').replace(/https?:\/\/registry\.(yarnpkg\.com|npmjs\.org)/g, registry))
  return run(['yarn', 'install', '--ignore-scripts', '--ignore-engines', '--non-interactive', '--no-progress', '--registry', registry], env)
}

/** @type {(version: string, registry: string, env: Names) => number} */
function installBerry(version, registry, env) {
  // Yarn gets a dependency from GitHub without git.
  const hosts = `unsafeHttpWhitelist: ["${new URL(registry).hostname}"]\nnetworkSettings: {"github.com": {enableNetwork: false}}\n`
  write('.yarnrc.yml', read('.yarnrc.yml') + hosts)
  fs.appendFileSync('yarn.lock', '') // it marks the project's folder
  // Yarn has another Node run the script of an exec: dependency, even with scripts off.
  const guard = path.join(__dirname, 'only_yarn.js')
  write(guard, `if (process.ppid !== ${process.pid}) throw new Error('skeptic runs no script while it downloads')\n`)
  return run(['yarn', 'install', version === '2' ? '--skip-builds' : '--mode=skip-build'], {
    NODE_OPTIONS: `${process.env.NODE_OPTIONS || ''} --require ${guard.includes(' ') ? JSON.stringify(guard) : guard}`,
    ...env, YARN_NPM_REGISTRY_SERVER: registry, YARN_ENABLE_SCRIPTS: '0', YARN_ENABLE_IMMUTABLE_INSTALLS: '0', YARN_ENABLE_TELEMETRY: '0',
  })
}

/** Moves each node_modules into the store. A link to one of the tree's packages goes on leading to the tree. @type {(store: string) => void} */
function keep(store) {
  /** @type {string[]} */
  const folders = []
  walk(tree, (file, entry) => !(entry.name === 'node_modules' && entry.isDirectory() && folders.push(path.relative(tree, file))))
  for (const folder of folders) {
    walk(path.join(tree, folder), (file, entry) => {
      const target = entry.isSymbolicLink() && path.resolve(file, '..', fs.readlinkSync(file))
      if (target && !target.slice(tree.length).includes('/node_modules/')) {
        fs.unlinkSync(file)
        fs.symlinkSync(target, file)
      }
      return true
    })
    fs.mkdirSync(path.join(store, 'tree', folder, '..'), { recursive: true })
    if (run(['mv', path.join(tree, folder), path.join(store, 'tree', folder)]) !== 0) process.exit(1)
  }
  write(store + '/folders.txt', [tree, ...folders].join('\n'))
}

/** Runs the install scripts of the dependencies, such as those that compile. Many only download, and fail. @type {(store: string) => number} */
function install(store) {
  const env = { npm_config_nodedir: path.resolve(process.execPath, '../..'), npm_config_offline: 'true', npm_config_ignore_scripts: 'false' }
  walk(store + '/tree', (dir, entry) => {
    if (entry.isDirectory() && /\/node_modules\/(@[^/]+\/)?[^/@.][^/]*$/.test(dir)) {
      const scripts = manifest(dir).scripts || {}
      const script = scripts.install ? 'install' : ['postinstall', 'preinstall'].find((name) => scripts[name])
      const gyp = !scripts.install && !scripts.preinstall && fs.existsSync(dir + '/binding.gyp')
      if (gyp) write(dir + '/package.json', JSON.stringify({ ...manifest(dir), scripts: { ...scripts, install: 'node-gyp rebuild' } }))
      const name = gyp ? 'install' : script
      if (name && run(['npm', 'run', '--silent', name], env, dir) !== 0) console.log(`${manifest(dir).name} is left without its ${name} script.`)
    }
    return true
  })
  return 0
}

/** Gives the export folders of links to the packages. Tools can write their caches beside those. @type {(store: string) => number} */
function link(store) {
  const [treeThen, ...folders] = read(store + '/folders.txt').split('\n')
  for (const folder of folders) {
    const from = path.join(store, 'tree', folder)
    fs.mkdirSync(path.join(tree, folder), { recursive: true })
    walk(from, (file, entry) => {
      const to = path.join(tree, folder, path.relative(from, file))
      const group = entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)
      if (group) fs.mkdirSync(to, { recursive: true })
      else if (fs.existsSync(to)) return false // the tree has its own
      else if (entry.isFile()) fs.copyFileSync(file, to)
      else if (entry.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(file).replace(treeThen, tree), to)
      else if (entry.name !== '.cache') fs.symlinkSync(file, to)
      return group
    })
  }
  if (fs.existsSync(store + '/npm/_cacache')) { // for a check that runs npm ci
    fs.mkdirSync(__dirname + '/npm/_cacache', { recursive: true })
    for (const name of ['content-v2', 'index-v5']) fs.symlinkSync(`${store}/npm/_cacache/${name}`, `${__dirname}/npm/_cacache/${name}`)
  }
  return 0
}

/** Reports whether a test imports the package from src, and reaches nothing that a build could make. @type {(file: string) => boolean} */
function needsOnlySources(file) {
  const own = manifest('.').name
  const files = new Set([path.resolve(file)])
  /** @type {(name: string) => boolean} */
  const isSource = (name) => name.startsWith(path.resolve('src') + '/')
  for (const name of files) {
    if (!isSource(name) && /\b(dist|child_process|execa|worker_threads)\b/.test(read(name))) return false
    if (!isSource(name) && /^(lib|build|out|esm|cjs)\//.test(path.relative('.', name))) return false
    const imports = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]/g
    for (let match, text = read(name); (match = imports.exec(text)); ) {
      if (!isSource(name) && (match[1] + '/').startsWith(own + '/')) return false
      if (!/^(\.|#)/.test(match[1])) continue
      const base = path.resolve(name, '..', match[1])
      const found = [base, base.replace(/\.[cm]?js$/, ''), base + '/index']
        .reduce((all, stem) => all.concat(['', '.js', '.ts', '.jsx', '.tsx', '.mjs', '.cjs', '.mts', '.json'].map((end) => stem + end)), /** @type {string[]} */ ([]))
        .find((other) => fs.existsSync(other) && fs.statSync(other).isFile())
      if (!found || base === path.resolve('.')) return false
      files.add(found)
    }
  }
  return [...files].some(isSource)
}

/** @type {(file: string) => number} */
function build(file) {
  if (!needsOnlySources(file)) return run(['npm', 'run', 'build'])
  console.log('The test imports only sources, so nothing is built.')
  return 0
}

/** Runners match a test's name behind those of its suites, so the pattern rules out longer names that end alike. @type {(...args: string[]) => number} */
function test(file, name, ...command) {
  const longer = new RegExp(`\\b(?:test|it)(?:\\.\\w+)*\\(\\s*(['"\`])((?:(?!\\1).)* )${literal(name)}\\1`, 'g')
  let others = ''
  for (let match, text = read(file); (match = longer.exec(text)); ) others += `(?<!(^| )${literal(match[2])})`
  const pattern = command.includes('--test') ? `^${literal(name)}$` : `(^| )${others}${literal(name)}$`
  return run(command.map((arg) => arg.replace('{pattern}', () => pattern)))
}

/** @type {Record<string, (...args: string[]) => number>} */
const steps = { download, install, link, build, test }
process.exitCode = steps[process.argv[2]](...process.argv.slice(3))
