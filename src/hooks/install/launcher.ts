// Parsing the guard would take longer than judging a turn, so the installer compiles it and the launcher loads that.
import { createHash } from 'node:crypto';
import v8 from 'node:v8';
import { Script } from 'node:vm';

/** A seal, then V8's code cache. It is code, so no hook writes it. */
export const COMPILED = 'guard.v8';

const [OPEN, CLOSE] = ['(function (require, __filename, __dirname) {', '\n})'];

const SEAL_BYTES = 32;

/** V8 does not check a cache's content, and never writes the same one twice. */
const sealOf = (guard: string, code: Buffer) =>
  createHash('sha256').update(process.version).update(guard).update(code).digest();

/** Whether `compiled` is undamaged, and what this Node made of this guard. */
export const isCompiledFrom = (guard: string, compiled: Buffer): boolean =>
  sealOf(guard, compiled.subarray(SEAL_BYTES)).equals(compiled.subarray(0, SEAL_BYTES));

/** Compiles every function, where V8 would wait for its first call. */
export function compile(guard: string): Buffer {
  v8.setFlagsFromString('--no-lazy');
  let script: Script;
  try {
    script = new Script(OPEN + guard + CLOSE, { filename: 'guard.cjs' });
  } finally {
    // V8 takes a cache only under the flags that it was written with.
    v8.setFlagsFromString('--lazy');
  }
  const code = script.createCachedData();
  return Buffer.concat([sealOf(guard, code), code]);
}

/**
 * V8 ignores a cache from another Node, or for a source of another length, and parses the source.
 * Status 126 makes the shim say how to repair a guard that does not even load.
 */
export const LAUNCHER = `try {
  const fs = require('node:fs');
  const { Script } = require('node:vm');
  const filename = __dirname + '/guard.cjs';
  const compiled = __dirname + '/${COMPILED}';
  const source = ${JSON.stringify(OPEN)} + fs.readFileSync(filename, 'utf8') + ${JSON.stringify(CLOSE)};
  const cachedData = fs.existsSync(compiled) ? fs.readFileSync(compiled).subarray(${SEAL_BYTES}) : undefined;
  new Script(source, { filename, cachedData }).runInThisContext()(require, filename, __dirname);
} catch (error) {
  console.error(String(error));
  process.exit(126);
}
`;
