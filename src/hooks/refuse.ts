import fs from 'node:fs';
import { CONFIG } from '../base/paths.js';
import { type Problem, Refusal } from '../base/problem.js';
import { plain } from '../base/text.js';
import { findCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { actorOf, boundAsAgent } from '../protocol/actor.js';
import { stateAt } from '../record/state.js';
import { branchOfSeat } from './runner.js';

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
