// The released version, built from this repository's history, and repositories that only it has touched.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseDocument } from 'yaml';
import { CLI, PROJECT, Repo, ROLES } from '../../support/repo.js';
import { makeOnce, SHARED } from '../../support/shared-folder.js';
import { THREE } from '../../support/turns.js';

function buildRelease(commit) {
  const build = (folder) => {
    fs.mkdirSync(folder);
    const sources = ['src', 'schemas', 'scripts', 'package.json', 'PROTOCOL.md'];
    const archive = execFileSync('git', ['archive', commit, ...sources], { cwd: PROJECT, maxBuffer: 1 << 28 });
    execFileSync('tar', ['-x'], { cwd: folder, input: archive });
    fs.symlinkSync(path.join(PROJECT, 'node_modules'), path.join(folder, 'node_modules'));
    execFileSync(process.execPath, ['scripts/build.js'], { cwd: folder });
  };
  return path.join(makeOnce(path.join(SHARED, `released-${commit}`), build), 'dist/disput.cjs');
}

export const RELEASED = buildRelease('2715e58');

/** The first release with `review` and `land`. Its records are whole. */
export const buildLandingRelease = () => buildRelease('27f784c');

export function putOnPath(repo, cli) {
  fs.rmSync(path.join(repo.bin, 'disput'));
  fs.symlinkSync(cli, path.join(repo.bin, 'disput'));
}

/** As an install of today's version does, this leaves the repository and its hooks as they are. */
export const upgrade = (repo) => putOnPath(repo, CLI);

/** On an idle branch, with the hooks and the config of the released `init`, and three scripted participants. */
export function releasedRepo() {
  const repo = new Repo({ hooks: false, open: false });
  putOnPath(repo, RELEASED);
  repo.hooks = true;
  repo.ok('git checkout -q main && rm -r .disput && disput init');
  const config = parseDocument(repo.read('.disput/config.yaml'));
  const command = ['sh', '-c', '. ~/player.sh'];
  config.set(
    'participants',
    THREE.map((name) => ({ name, role: ROLES[name], command: [...command] })),
  );
  config.set('checks', ['test -s src/a.txt']);
  repo.write({ '.disput/config.yaml': String(config) });
  repo.ok('git add -A && git commit -qm "Set up disput" && git push -q && git checkout -qB work');
  return repo;
}

/** Opens a dispute with whichever version is on PATH. */
export function start(repo) {
  repo.ok('disput start "Fix rounding"');
  repo.folder = `.disput/turns/${repo.status().dispute}`;
}
