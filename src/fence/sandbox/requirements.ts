import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import spawn from 'cross-spawn';
import { Failure } from '../../base/errors.js';
import { platform } from '../platform/index.js';
import { DEFAULT_PATH, programFinder } from '../program.js';

const RUNTIME = '@anthropic-ai/sandbox-runtime';
const ALLOW_NAMESPACES = 'install bubblewrap, socat and ripgrep, and allow unprivileged user namespaces';

export const cannotStart = (why: string, fix = ALLOW_NAMESPACES): Failure =>
  new Failure(
    `the sandbox cannot start: ${why}`,
    `${fix}\nor do without: for --branch and --pr a person adds --no-sandbox; else set guardrails.sandbox to false in .disput/config.yaml`,
  );

function resolveRuntime(): string {
  // The hooks run from a copy under the git directory, with no node_modules beside it.
  const installed = process.env.DISPUT_PACKAGE;
  try {
    const from = installed
      ? path.join(fs.realpathSync(installed), 'package.json')
      : fs.realpathSync(process.argv[1] ?? '');
    return createRequire(from).resolve(`${RUNTIME}/dist/cli.js`);
  } catch {
    throw cannotStart(
      `${RUNTIME} is not installed`,
      'install disput again with its dependencies and run `disput init`',
    );
  }
}

/** The path of sandbox-runtime's command line, if it and the programs that it calls are installed. */
export function findRuntime(searchPath: string): string {
  const installed = programFinder('/', searchPath);
  const missing = Object.entries(platform.sandbox.packages)
    .filter(([program]) => !installed(program))
    .map(([, name]) => name);
  if (missing.length) {
    throw cannotStart(
      `it needs ${missing.join(', ')}`,
      `on Debian or Ubuntu, run \`apt install ${missing.join(' ')}\``,
    );
  }
  return resolveRuntime();
}

export function checkSandbox(): void {
  findRuntime(process.env.PATH ?? DEFAULT_PATH);
  const [program, ...args] = platform.sandbox.probe ?? [];
  const tried = program && spawn.sync(program, args, { encoding: 'utf8' });
  if (tried && tried.status !== 0) throw cannotStart(tried.error?.message ?? tried.stderr.trim());
}
