// A forge with one open request, the colleague who made it, and a fresh clone for each call.
import '../../agents/support/offline.js';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { Place } from '../../support/repo.js';
import { GitHub } from './github.js';
import { GitLab } from './gitlab.js';
import { TOOLS } from './server.js';

export const FORGES = [GitHub, GitLab];

const SSH = `#!/bin/sh
for last; do :; done
cd && exec sh -c "git \${last#git-}"
`;

export class Stage extends Place {
  clones = 0;

  /** `main` are the files of the default branch, and `work` those that the request changes. */
  static async open(Forge, main, work) {
    const stage = new Stage('colleague');
    const forge = new Forge(stage);
    stage.forge = forge;
    await forge.start();
    for (const program of ['gh', 'glab'])
      fs.symlinkSync(path.join(TOOLS, 'bin', program), path.join(stage.bin, program));
    // The remote has the forge's host, for the clients to read, and is a folder here.
    stage.write({ '../ssh': SSH, ...main });
    Object.assign(stage.env, forge.login, { GIT_SSH_COMMAND: `${stage.home}/ssh`, GIT_SSH_VARIANT: 'ssh' });
    stage.ok(`git init -q --bare -b main ${forge.bare} && git init -q -b main && git add -A && git commit -qm First`);
    stage.ok(
      `git remote add origin git@${forge.host}:team/shop.git && git push -qu origin main && git switch -qc work`,
    );
    stage.push(work);
    return stage;
  }

  /** The colleague commits and pushes. Only the request's ref has the commit, as for a fork. */
  push(files, commit = 'git commit -qm Work') {
    this.write(files);
    this.ok(`git add -A && ${commit} && git push -qf origin HEAD:${this.forge.headRef}`);
  }

  clone() {
    const name = `../clone${++this.clones}`;
    this.ok(`git clone -q git@${this.forge.host}:team/shop.git ${name}`);
    return this.at(name);
  }

  /** As `exits`, while the mock in this process goes on serving. */
  async call(code, command, env) {
    const child = this.spawn(command, env, { stdio: ['ignore', 'pipe', 'pipe'] });
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    assert.deepEqual(this.forge.mistakes, []);
    assert.doesNotMatch(stderr, /this is a bug in disput/);
    assert.equal(status, code, `\`${command}\` gave ${status} instead of ${code}:\n${stdout}${stderr}`);
    return { stdout, stderr };
  }
}
