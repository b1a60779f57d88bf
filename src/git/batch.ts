import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Socket } from 'node:net';
import spawn from 'cross-spawn';
import { Failure, MAX_BYTES } from '../base/messages.js';
import type { Repo } from './repo.js';

/** Replace refs and grafts would let a commit pass for another. */
export const TRUE_HISTORY = { GIT_NO_REPLACE_OBJECTS: '1', GIT_GRAFT_FILE: '' };

export interface GitObject {
  id: string;
  size: number;
  /** Empty for a blob over MAX_BYTES, which is never held in memory. */
  bytes: Buffer;
}

interface Request {
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** One `git cat-file --batch` that serves every read, so that no object costs a process. */
class Batch {
  private child?: ChildProcessWithoutNullStreams;
  private waiting: Request[] = [];
  private header = '';
  private body?: { object: GitObject; read: number };

  constructor(private readonly root: string) {}

  read(name: string): Promise<GitObject | undefined> {
    const child = this.child ?? this.start();
    this.hold(true);
    // The names that are asked for together go out in one write.
    if (!child.stdin.writableCorked) {
      child.stdin.cork();
      process.nextTick(() => child.stdin.uncork());
    }
    child.stdin.write(`${name}\n`);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  close(): void {
    this.child?.stdin.end();
  }

  private start(): ChildProcessWithoutNullStreams {
    const options = { cwd: this.root, env: { ...process.env, ...TRUE_HISTORY } };
    const child = spawn('git', ['cat-file', '--batch'], options) as ChildProcessWithoutNullStreams;
    let errors = '';
    const end = (cause: string) => {
      if (this.child !== child) return;
      Object.assign(this, { child: undefined, header: '', body: undefined });
      for (const { reject } of this.waiting.splice(0)) reject(new Failure('git cannot read an object', cause.trim()));
    };
    child.stdout.on('data', (chunk) => this.take(chunk));
    child.stderr.on('data', (chunk) => (errors += chunk));
    // A write fails only when git has gone, which `close` reports with its reason.
    child.stdin.on('error', () => {});
    child.on('error', ({ message }) => end(message)).on('close', () => end(errors));
    this.child = child;
    return child;
  }

  /** An idle reader does not keep the process alive. */
  private hold(busy: boolean): void {
    if (!this.child) return;
    const { child } = this;
    for (const handle of [child, child.stdin, child.stdout, child.stderr] as Socket[]) handle[busy ? 'ref' : 'unref']();
  }

  private answer(object: GitObject | undefined): void {
    this.waiting.shift()?.resolve(object);
    if (this.waiting.length === 0) this.hold(false);
  }

  private take(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      if (this.body) {
        const { object, read } = this.body;
        const length = Math.min(chunk.length - at, object.size + 1 - read);
        if (read < object.bytes.length) chunk.copy(object.bytes, read, at, at + length);
        at += length;
        this.body = read + length > object.size ? undefined : { object, read: read + length };
        if (!this.body) this.answer(object);
        continue;
      }
      const end = chunk.indexOf(10, at);
      this.header += chunk.toString('latin1', at, end < 0 ? chunk.length : end);
      if (end < 0) return;
      at = end + 1;
      const [, id, type, digits] = /^([0-9a-f]+) (\w+) (\d+)$/.exec(this.header) ?? [];
      this.header = '';
      if (!id || !type) {
        this.answer(undefined);
        continue;
      }
      const size = Number(digits);
      const bytes = Buffer.allocUnsafe(type === 'blob' && size > MAX_BYTES ? 0 : size);
      this.body = { object: { id, size, bytes }, read: 0 };
    }
  }
}

const batches = new WeakMap<Repo, Batch>();

/** Reads an object by its id or a revision such as `HEAD`. Undefined if there is none. */
export function readObject(repo: Repo, name: string): Promise<GitObject | undefined> {
  if (/[\r\n]/.test(name)) return Promise.resolve(undefined);
  const batch = batches.get(repo) ?? new Batch(repo.root);
  batches.set(repo, batch);
  return batch.read(name);
}

/** Ends the reader of a repository that is about to be removed. */
export const closeReader = (repo: Repo): void => batches.get(repo)?.close();
