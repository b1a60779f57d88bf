import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Repo } from '../../git/repo.js';
import { playHere } from '../../runner/dispute.js';
import { withRun } from '../../runner/run.js';
import { wasInterrupted } from '../../runner/stop.js';
import { EXIT, Failure } from '../../schema/problem.js';
import { command } from '../command.js';
import { Narrator } from '../demo/narrator.js';
import { enterProject, TASK } from '../demo/project.js';
import { print } from '../output.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const REFUSALS = ['push', 'rewrite', 'proof'];

const OPENING = `The participants in this demo are scripted: it needs no model, key or network.
The git hooks, the runner and the refusals are real, in a temporary repository.

$ disput run "${TASK}"`;

const CLOSING = `To try it in your own repository, with the agent CLIs that you have:
  disput init
  disput run "your task"`;

async function playStory(repo: Repo, signal: AbortSignal): Promise<void> {
  const progress = new Narrator();
  print(OPENING);
  const { stop } = await withRun(repo, { progress, signal }, (run) => playHere(run, { task: TASK }));
  if (stop.reason !== 'done') throw new Failure(`the demo stopped: ${stop.message}`, stop.fix, stop.exitCode);
  const missed = REFUSALS.filter((rule) => !progress.refused.has(rule));
  if (missed.length) {
    throw new Failure(`the hooks did not refuse by ${missed.join(', ')}`, 'see whether they run here: disput doctor');
  }
  print(`\n${stop.message}\n\n${CLOSING}`);
}

export const demoCommand = command(
  'demo',
  'watch scripted participants play a dispute in a temporary repository',
  'disput demo',
  'disput demo --keep',
)
  .option('--keep', 'keep the repository, and print its path')
  .action(async ({ keep }: { keep?: boolean }) => {
    const halt = new AbortController();
    for (const signal of SIGNALS) process.on(signal, () => halt.abort());
    const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'disput-demo-')));
    let repo: Repo | undefined;
    try {
      repo = enterProject(home);
      await playStory(repo, halt.signal);
    } catch (error) {
      if (!(await wasInterrupted(halt.signal))) throw error;
      throw new Failure('the demo was interrupted', undefined, EXIT.interrupted);
    } finally {
      if (keep && repo) print(`\nThe repository is kept. Read its dialogue with \`disput log\` in:\n${repo.root}`);
      else fs.rmSync(home, { recursive: true, force: true });
    }
  });
