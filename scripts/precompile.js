// Parsing the CLI takes longer than most of its commands, so the build compiles it, and the program loads that.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import v8 from 'node:v8';
import { Script } from 'node:vm';

const [OPEN, CLOSE] = ['(function (require, importModule, __filename, __dirname) {', '\n})'];

/** Under any other Node than the build's, the first start compiles the program into the user's cache. */
const program = (build) => `#!/usr/bin/env node
const fs = require('node:fs');
const { Script } = require('node:vm');
const filename = __dirname + '/cli.cjs';
const name = 'cli-' + process.version + '-' + process.arch + '.v8';
const source = ${JSON.stringify(OPEN)} + fs.readFileSync(filename, 'latin1') + ${JSON.stringify(CLOSE)};

function compile(folder, file) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.accessSync(folder, fs.constants.W_OK);
  const v8 = require('node:v8');
  v8.setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  v8.setFlagsFromString('--lazy');
  fs.writeFileSync(file + process.pid, script.createCachedData());
  fs.renameSync(file + process.pid, file);
}

function readCompiled() {
  if (fs.existsSync(__dirname + '/' + name)) return fs.readFileSync(__dirname + '/' + name);
  try {
    const folder = (process.env.XDG_CACHE_HOME || require('node:os').homedir() + '/.cache') + '/disput/' + name;
    const file = folder + '/${build}';
    if (!fs.existsSync(file)) compile(folder, file);
    return fs.readFileSync(file);
  } catch {
    // Where the cache is read-only, V8 parses the source.
  }
}

const script = new Script(source, { filename, cachedData: readCompiled() });
script.runInThisContext()(require, (name) => import(name), __filename, __dirname);
`;

/** Writes dist/cli.cjs, V8's code cache of it, and dist/disput.cjs, which starts them. `bundle` is ASCII. */
export function writeProgram(bundle) {
  // Code from a cache cannot use import() itself.
  const code = bundle.replace(/(?<=await )import\(/g, 'importModule(');
  v8.setFlagsFromString('--no-lazy');
  const script = new Script(OPEN + code + CLOSE);
  // V8 takes a cache only under the flags that it was written with.
  v8.setFlagsFromString('--lazy');
  fs.writeFileSync('dist/cli.cjs', code);
  fs.writeFileSync(`dist/cli-${process.version}-${process.arch}.v8`, script.createCachedData());
  fs.writeFileSync('dist/disput.cjs', program(createHash('sha1').update(code).digest('hex')), { mode: 0o755 });
}
