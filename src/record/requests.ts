// How a hook or a command in a seat asks the runner to do something, whose result then lives in the runner's memory.
// The messages are files in the attempt's scratch folder, which every sandbox leaves open. A forged answer misleads only the asker.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadJson, remove, saveJson, writeWhole } from '../base/files.js';
import { EXIT, Failure, mask, type Problem, Refusal } from '../base/messages.js';
import type { Repo } from '../git/repo.js';
import type { Trial } from '../protocol/rules/trials.js';
import { ownPath } from './layout.js';

export type SeatRequest =
  /** The checks and proofs of a commit that is being made. */
  | { kind: 'trials'; tree: string; trials: Trial[] }
  /** To judge the seat's files as the turn. */
  | { kind: 'draft'; message?: string }
  | { kind: 'on-base'; command: string };

const POLL_MS = 20;

const pointerFile = (seat: Repo) => ownPath(seat, 'requests');

/** The folder in which a runner takes this seat's requests, if one does. */
export function findRequestFolder(seat: Repo): string | undefined {
  const folder = loadJson<string>(pointerFile(seat));
  return typeof folder === 'string' && fs.existsSync(folder) ? folder : undefined;
}

/** What the runner throws is thrown here. */
export async function askRunner<Answer>(seat: Repo, request: SeatRequest): Promise<Answer> {
  const folder = findRequestFolder(seat);
  const name = `${folder}/${randomUUID()}`;
  if (folder) saveJson(`${name}.ask`, request);
  while (folder && fs.existsSync(folder)) {
    await sleep(POLL_MS);
    const reply = loadJson<{ answer: Answer; problems?: Problem[]; failure?: Failure }>(`${name}.answer`);
    if (reply?.problems) throw new Refusal(reply.problems);
    if (reply?.failure) throw new Failure(reply.failure.message, reply.failure.fix, EXIT.broken);
    if (reply) return reply.answer;
  }
  throw new Failure('no runner is playing in this seat', 'go on from your own work tree: see `disput status` there');
}

/** Answers requests while `body` runs. Its end aborts what is still being answered. A request is an agent's word. */
export async function serveRequests<T>(
  seat: Repo,
  scratch: string,
  answer: (request: SeatRequest, signal: AbortSignal) => Promise<unknown>,
  body: () => Promise<T>,
): Promise<T> {
  const folder = path.join(scratch, '.requests');
  const halt = new AbortController();
  let answering: Promise<unknown> = Promise.resolve();
  async function take(file: string): Promise<void> {
    const request = loadJson<SeatRequest>(file);
    if (!request || halt.signal.aborted) return;
    remove(file);
    const reply = await answer(request, halt.signal).then(
      (value) => ({ answer: value }),
      (error) =>
        error instanceof Refusal
          ? { problems: error.problems }
          : { failure: { message: error.message, fix: error.fix } },
    );
    writeWhole(file.replace(/\.ask$/, '.answer'), mask(JSON.stringify(reply)));
  }
  fs.mkdirSync(folder);
  saveJson(pointerFile(seat), folder);
  const watcher = fs.watch(folder, (_, name) => {
    // Where no answer can be written, as on a full disk, the asker sees the runner leave.
    if (name?.endsWith('.ask'))
      answering = answering.then(() => take(path.join(folder, name))).catch(() => remove(folder));
  });
  try {
    return await body();
  } finally {
    watcher.close();
    halt.abort();
    await answering;
  }
}
