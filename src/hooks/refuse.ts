import fs from 'node:fs';
import { loadJsonFiles } from '../base/files.js';
import { findSecret, type Problem, plain, Refusal } from '../base/messages.js';
import { CONFIG, isCode } from '../base/paths.js';
import { isAlive } from '../fence/platform/index.js';
import { listSecrets } from '../fence/secrets.js';
import { shortName } from '../git/refs.js';
import { findCommit, type Repo } from '../git/repo.js';
import { readBytes } from '../git/trees.js';
import type { Judgement } from '../protocol/judge.js';
import { actorOf, boundAsAgent } from '../protocol/roles.js';
import { readSeatLabel, sharedPath } from '../record/layout.js';
import { stateAt } from '../record/state.js';

// What the guard knows of a runner: in a seat, the branch that is being played; at home, the branches that are held.

export const branchOfSeat = (repo: Repo): string | undefined => readSeatLabel(repo)?.branch;

type Lock = { pid: number; birth?: string; branch?: string };

/** The locks of the live runners that play on a branch. */
export const listBranchLocks = (repo: Repo): Lock[] =>
  loadJsonFiles<Lock>(sharedPath(repo, 'runs')).filter(
    (lock) => String(lock.branch).startsWith('refs/heads/') && isAlive(lock),
  );

/** The runner moves its branch without hooks, so a move that a hook sees is somebody else's. */
export function* heldByRunner(repo: Repo, ref: string): Iterable<Problem> {
  const lock = listBranchLocks(repo).find(({ branch }) => branch === ref);
  if (!lock) return;
  const message = `a runner is playing on ${shortName(ref)} (process ${lock.pid}), and only it moves that branch`;
  const fix = 'to tell it something: disput decide --queue "..."\nor stop it first, or commit on another branch';
  yield { rule: 'turn-order', message, fix };
}

/** Refuses the files that a turn adds to the record if they hold a secret. */
export async function findLeaks(repo: Repo, tree: string, { turn, step, config }: Judgement): Promise<Problem[]> {
  if (!turn) return [];
  if (config) listSecrets(repo, config);
  const problems: Problem[] = [];
  for (const { path: file } of step.changes.filter(({ path, merged }) => !merged && !isCode(path) && path !== CONFIG)) {
    const name = findSecret((await readBytes(repo, tree, file)).toString());
    const fix = 'name the variable, and leave its value out';
    if (name) problems.push({ rule: 'format', message: `this holds the value of ${name}`, file, fix });
  }
  return problems;
}

const LIFT = `between disputes, a person can give agents all of git: set guardrails.between_disputes to false in ${CONFIG}, and commit it`;

/** A refusal by a hook. One that meets an agent on an idle branch names the key that lifts it. */
export async function refuse(repo: Repo, problems: Problem[]): Promise<Refusal> {
  const refusal = new Refusal(problems);
  const { open, config } = await stateAt(repo, (await findCommit(repo, 'HEAD'))?.tree);
  const isIdle = open.length === 0 && !branchOfSeat(repo);
  if (isIdle && boundAsAgent(actorOf(process.env), true, config?.value)) refusal.message += `\ndisput: ${LIFT}`;
  return refusal;
}

/** Writes a line to stderr. `process.stderr` would load Node's stream and tty modules for it. */
export function say(text: string): void {
  const bytes = Buffer.from(`${plain(text)}\n`);
  for (let at = 0; at < bytes.length; ) {
    try {
      at += fs.writeSync(2, bytes, at);
    } catch (error) {
      // A reader that has left changes no verdict.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
    }
  }
}
