import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { EXIT, Failure } from '../../base/errors.js';
import { interruptible, wasInterrupted } from '../../base/signals.js';
import type { Repo } from '../../git/repo.js';
import type { Listener } from '../../runner/events.js';
import { Lock } from '../../runner/lock.js';
import { playHere } from '../../runner/relay/relay.js';
import { withRun } from '../../runner/run.js';
import { command } from '../command.js';
import { narrate } from '../demo/narrator.js';
import { enterProject, TASK } from '../demo/project.js';
import { print } from '../output.js';
import { logEvents } from '../run/log.js';

const REFUSALS = ['push', 'rewrite', 'proof'];

const OPENING = `The participants in this demo are scripted: it needs no model, key or network.
The git hooks, the runner and the refusals are real, in a temporary repository.

$ disput run "${TASK}"`;

const CLOSING = `To try it in your own repository, with the agent CLIs that you have:
  disput review      # has the work as it is now reviewed
  disput init
  disput run "your task"`;

async function playStory(repo: Repo, signal: AbortSignal): Promise<void> {
  const refused = new Set<string | undefined>();
  const listeners = [logEvents(), narrate()];
  const emit: Listener = (event) => {
    if (event.type === 'refusal') refused.add(event.rule);
    for (const listener of listeners) listener(event);
  };
  print(OPENING);
  const { stop } = await withRun(repo, { emit, signal }, { lock: new Lock(repo, { again: 'disput demo' }) }, (run) =>
    playHere(run, { task: TASK }),
  );
  if (stop.reason !== 'done') throw new Failure(`the demo stopped: ${stop.message}`, stop.fix, stop.exitCode);
  const missed = REFUSALS.filter((rule) => !refused.has(rule));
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
  .action(({ keep }: { keep?: boolean }) =>
    interruptible(async (signal) => {
      const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'disput-demo-')));
      let repo: Repo | undefined;
      try {
        repo = enterProject(home);
        await playStory(repo, signal);
      } catch (error) {
        if (!(await wasInterrupted(signal))) throw error;
        throw new Failure('the demo was interrupted', undefined, EXIT.interrupted);
      } finally {
        if (keep && repo) print(`\nThe repository is kept. Read its dialogue with \`disput log\` in:\n${repo.root}`);
        else fs.rmSync(home, { recursive: true, force: true });
      }
    }),
  );
