// A review outlasts an agent CLI's time limit for one command. So it plays in a process of its own, and each call of
// `disput review` only follows its events.

import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadJson, remove, writeWhole } from '../../base/files.js';
import { EXIT, orNothing, shellQuote } from '../../base/messages.js';
import { takeKeyVariables } from '../../fence/env.js';
import { platform } from '../../fence/platform/index.js';
import type { Repo } from '../../git/repo.js';
import { sharedPath } from '../../record/layout.js';
import { type Listener, Stop } from '../../runner/events.js';
import { playReview, type ReviewEnd, type ReviewRequest } from '../../runner/review/review.js';
import { optionOfReview, reviewRef } from '../../runner/review/work.js';
import { type Controls, type Run, withRun } from '../../runner/run.js';
import { findRunner, Lock, type RunRecord } from '../../runner/state.js';
import { digest } from '../../seat/pool.js';
import { printJson } from '../command.js';
import { controlled, type Showing } from '../run/controls.js';

interface ReviewJob extends Pick<Showing, 'use' | 'effort' | 'jobs' | 'verbose'> {
  request: ReviewRequest;
}

/** How the job ended. */
interface JobEnd {
  obstacles?: ReviewEnd;
  stop?: Stop;
}

const jobFolder = (repo: Repo, branch: string): string => sharedPath(repo, 'reviews', digest(branch));

/** How often a call looks whether the worker is alive, and how often while that starts or exits. */
const [IDLE_MS, BUSY_MS] = [1000, 10];

/** The process that plays a review, if one does. */
export const findWorker = (repo: Repo, name: string): number | undefined => findRunner(repo, reviewRef(name))?.pid;

/** The command that goes on with a review. */
export const formatReviewCommand = (name: string): string =>
  ['disput', 'review', ...(optionOfReview(name) ?? [])].map(shellQuote).join(' ');

/** False if another call was first. The shell between the two processes exits, so that the worker is nobody's descendant. */
export async function startJob(repo: Repo, job: ReviewJob): Promise<boolean> {
  const { branch } = job.request.work;
  const lock = new Lock(repo, { again: formatReviewCommand(branch) });
  if (!(await lock.tryTake(reviewRef(branch)))) return false;
  const folder = jobFolder(repo, branch);
  // It holds the person's own config.
  writeWhole(path.join(folder, 'job'), JSON.stringify({ ...job, run: lock.record }), { mode: 0o600 });
  const events = path.join(folder, 'events');
  writeWhole(events, '', { mode: 0o600 });
  const worker = [process.execPath, process.argv[1] as string, 'review', '--worker', folder];
  const env = { ...process.env, ...Object.fromEntries(takeKeyVariables()) };
  const options = { cwd: repo.root, env, detached: true, encoding: 'utf8' } as const;
  const pid = Number(
    spawnSync('/bin/sh', ['-c', '"$@" </dev/null >>"$0" 2>/dev/null & echo $!', events, ...worker], options).stdout,
  );
  lock.note({ pid, birth: platform.birth(pid) });
  return true;
}

/** Gives `body` the seats of a review, which for somebody else's work are its own and in the sandbox. */
export const withReviewRun = <T>(
  repo: Repo,
  controls: Controls,
  { lock, untrusted }: { lock: Lock } & Pick<ReviewRequest, 'untrusted'>,
  body: (run: Run) => Promise<T>,
): Promise<T> => withRun(repo, controls, { lock, untrusted: untrusted?.name, sandbox: untrusted?.sandbox }, body);

/** What the worker runs. Its events go to stdout, which is the file that calls follow. */
export function runJob(repo: Repo, folder: string): Promise<number> {
  const { request, run: record, ...showing } = loadJson(path.join(folder, 'job')) as ReviewJob & { run: RunRecord };
  const lock = new Lock(repo, { again: record.again, id: record.id, branch: record.branch });
  return controlled({ ...showing, json: true }, async (controls) => {
    const obstacles = await withReviewRun(repo, controls, { ...request, lock }, (run) => playReview(run, request));
    printJson({ type: 'review-ended', ...obstacles }, { compact: true });
    return { exitCode: EXIT.ok, print: () => {} };
  });
}

/** The job of an earlier call that was cut off before it could tell the result. */
export function findUntoldJob(repo: Repo, name: string): ReviewJob | undefined {
  const folder = jobFolder(repo, name);
  return fs.existsSync(path.join(folder, 'events')) ? loadJson<ReviewJob>(path.join(folder, 'job')) : undefined;
}

/** Passes on the worker's events, from the first, until it has ended. */
export async function followJob(repo: Repo, name: string, listener: Listener): Promise<JobEnd> {
  const folder = jobFolder(repo, name);
  const end: JobEnd = {};
  let hasEnded = false;
  const take = (line: string) => {
    const event = JSON.parse(line);
    if (event.type === 'review-ended') end.obstacles = event;
    else if (event.type !== 'run-ended') listener(event);
    else if (event.reason) end.stop = new Stop(event.reason, event.message, event.fix, event.exit_code);
    hasEnded ||= event.type === 'run-ended';
  };
  // The call that holds the lock may not have made the file yet.
  while (!fs.existsSync(path.join(folder, 'events')) && findWorker(repo, name)) await sleep(BUSY_MS);
  const file = fs.openSync(path.join(folder, 'events'), 'a+');
  // The system may have no watch left to give.
  const changes = orNothing(() => fs.watch(path.join(folder, 'events')));
  const buffer = Buffer.alloc(1 << 16);
  const decoder = new TextDecoder();
  for (let at = 0, rest = '', isLast = false; ; ) {
    const length = fs.readSync(file, buffer, 0, buffer.length, at);
    at += length;
    const lines = (rest + decoder.decode(buffer.subarray(0, length), { stream: true })).split('\n');
    rest = lines.pop() ?? '';
    lines.forEach(take);
    if (length) continue;
    if (isLast) break;
    isLast = !findWorker(repo, name);
    if (isLast) continue;
    const wait = new AbortController();
    const { signal } = wait;
    await Promise.race([
      sleep(hasEnded ? BUSY_MS : IDLE_MS, undefined, { signal }),
      ...(changes ? [once(changes, 'change', { signal })] : []),
    ]);
    wait.abort();
  }
  changes?.close();
  fs.closeSync(file);
  if (!findWorker(repo, name)) remove(path.join(folder, 'events'));
  return hasEnded
    ? end
    : {
        stop: new Stop(
          'error',
          'the review was killed before it could end',
          `the work so far is kept; to go on: ${formatReviewCommand(name)}`,
        ),
      };
}
