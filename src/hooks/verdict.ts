// A verdict says that a commit about to be made is valid, and that its checks and proofs passed.

import fs from 'node:fs';
import { pad } from '../base/paths.js';
import type { Repo } from '../git/repo.js';
import type { Judgement } from '../protocol/judge.js';
import { findRequiredSigner } from '../protocol/rules/signature.js';
import { trailerLines } from '../protocol/rules/trailers.js';
import type { Candidate } from '../record/step.js';
import { AGENT_VARIABLES } from '../schema/agents.js';
import type { Turn } from '../schema/types.js';
import { dropCache, readCache, writeCache } from './cache.js';
import { branchOfSeat } from './runner.js';

/** Who is typing, spelled as the sh scripts spell it, on one line. */
const actorStamp = () =>
  AGENT_VARIABLES.map((name) => process.env[name] ?? '')
    .join(',')
    .replaceAll('\n', ' ');

const nameOf = ({ tree }: Candidate) => `verdicts/${tree}`;

/** For the sh script that reads this process's stdout. */
export const printTrailers = (turn: Turn | undefined): void => fs.writeFileSync(1, trailerLines(turn).join('\n'));

/** What the hook says after an accepted turn. */
export function whoIsNext({ turn, next }: Turn): string {
  const accepted = `disput: turn ${pad(turn)} accepted`;
  if (next === 'DONE') return `${accepted}, and the dispute is DONE`;
  return next === 'USER' ? `${accepted}, the user is next: disput decide` : `${accepted}, ${next} is next`;
}

/** The lines are those that sh/prepare-commit-msg.sh and sh/reference-transaction.sh read. */
export function leaveVerdict(
  repo: Repo,
  candidate: Candidate,
  branch: string | undefined,
  { turn, step }: Judgement,
): void {
  // Only the commit shows its signature. With a stamp that sh never matches, Node looks at it.
  const toSign = findRequiredSigner(step) && !branchOfSeat(repo);
  const stamp = `${branch ?? 'HEAD'} ${actorStamp()}.${toSign ? ' signed' : ''}`;
  const lines = [stamp, candidate.parents.join(' '), turn ? whoIsNext(turn) : '', ...trailerLines(turn)];
  writeCache(repo, nameOf(candidate), `${lines.join('\n')}\n`);
}

export const dropVerdict = (repo: Repo, candidate: Candidate): void => dropCache(repo, nameOf(candidate));

export const hasVerdict = (repo: Repo, candidate: Candidate): boolean =>
  readCache(repo, nameOf(candidate))?.split('\n')[1] === candidate.parents.join(' ');
