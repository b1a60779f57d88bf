// The project as a user gets it: a git repository outside the checkout, and the tarball that `npm pack` makes of it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { COMMIT, Place, PROJECT, writeTurn } from '../support/repo.js';

const here = (command) => execFileSync('sh', ['-c', command], { cwd: PROJECT, encoding: 'utf8' }).trim();

/** Only what npm needs to reach the registry that this machine uses. */
const REGISTRY = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^(node_extra_ca_certs|\w+_proxy)$/i.test(name)),
  ),
  npm_config_registry: here('npm config get registry'),
  npm_config_userconfig: here('npm config get userconfig'),
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};
const NPM = Object.fromEntries(['npm', 'npx'].map((name) => [name, here(`command -v ${name}`)]));

/** Puts npm on the place's PATH, and takes the checkout's disput off it. */
export function asUser(place) {
  fs.rmSync(path.join(place.bin, 'disput'));
  for (const [name, target] of Object.entries(NPM)) fs.symlinkSync(target, path.join(place.bin, name));
  Object.assign(place.env, REGISTRY, { npm_config_prefix: place.home });
  return place;
}

export const source = asUser(new Place('disput'));
for (const file of here('git ls-files -z --cached --others --exclude-standard').split('\0')) {
  if (file && fs.existsSync(path.join(PROJECT, file))) fs.cpSync(path.join(PROJECT, file), source.path(file));
}
source.ok('git init -q && git add -A && git commit -qm "The project" && npm ci');

export const pack = () => source.path(source.ok('npm pack --silent').split('\n').at(-1));
export const GIT_URL = `git+file://${source.dir}`;

export const TO_DONE = [
  `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}${COMMIT}`,
  writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }) + COMMIT,
];
