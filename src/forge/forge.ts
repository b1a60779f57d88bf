// What disput needs of a forge. `github.ts` and `gitlab.ts` have all that differs.

import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, oneLine } from '../base/messages.js';
import { changedFiles } from '../git/diff.js';
import { git, type Repo } from '../git/repo.js';

const REQUEST_URL = /^https?:\/\/([^/]+)\/(.+?)\/(pull|(?:-\/)?merge_requests)\/(\d{1,9})(?:[/?#].*)?$/i;

/** The parts of a pull or merge request's URL. */
export function readRequestUrl(url: string) {
  const [, host, project, kind, number] = REQUEST_URL.exec(url.trim()) ?? [];
  if (!host || !project) return undefined;
  return { host, project, number: Number(number), program: kind === 'pull' ? 'gh' : 'glab' };
}

/** The number in what `--pr` was given. */
export function numberOfRequest(given: string): number {
  const number = readRequestUrl(given)?.number ?? Number(/^[#!]?(\d{1,9})$/.exec(given.trim())?.[1]);
  if (number > 0) return number;
  throw new Failure(`"${given}" is no pull or merge request`, 'give its number or its URL: --pr 12');
}

// Runs the person's `gh` or `glab`, which hold the login. Both have the same `api` command.

/** GitHub allows 80, and gitlab.com 60. */
const WRITES_A_MINUTE = 50;
const LONGEST_WAIT_SECONDS = 300;
const TRIES = 4;

const QUIET = { NO_COLOR: '1', CLICOLOR_FORCE: '', GH_FORCE_TTY: '', GH_PROMPT_DISABLED: '1', GLAB_CHECK_UPDATE: '0' };

/** False if the forge refuses the write with one of these statuses. */
export const isTaken = (write: Promise<unknown>, statuses: number[]): Promise<boolean> =>
  write.then(() => true).catch((error) => (statuses.includes(error.status) ? false : Promise.reject(error)));

export class ForgeClient {
  /** Absent where the program finds it itself. */
  host?: string;
  private writes: number[] = [];

  constructor(
    readonly program: string,
    private readonly cwd: string,
    private readonly warn: (message: string) => void,
  ) {}

  /** `error` is what the program said, if it failed. */
  run(args: string[], input = ''): Promise<{ stdout: string; error?: string }> {
    const options = { cwd: this.cwd, env: { ...process.env, ...QUIET }, maxBuffer: 1 << 28, timeout: 120_000 };
    return new Promise((resolve) => {
      const child = execFile(this.program, args, options, (failed, stdout, stderr) => {
        if (!failed) return resolve({ stdout });
        const said = oneLine(stderr).replace(/^(ERROR|gh:|glab:) /, '') || 'it gave no answer';
        resolve({ stdout, error: failed.code === 'ENOENT' ? 'it is not installed' : said });
      });
      child.stdin?.on('error', () => {}).end(input);
    });
  }

  async send<T>(method: string, path: string, body?: object): Promise<T> {
    const args = ['api', '--include', '--method', method, ...(this.host ? ['--hostname', this.host] : [])];
    const sending = body ? ['--header', 'Content-Type: application/json', '--input', '-'] : [];
    for (let tries = 1; ; tries++) {
      const { stdout, error } = await this.run([...args, ...sending, path], JSON.stringify(body));
      const [, code, headers = '', text = ''] = /^HTTP\S+ (\d+)(.*?)\r?\n\r?\n(.*)$/s.exec(stdout) ?? [];
      if (!error) return this.parse(text);
      const failure = new Failure(`${this.program}: ${error}`);
      const isLimited = code === '429' || /rate limit|submitted too quickly/i.test(text);
      if (!isLimited) throw Object.assign(failure, { status: Number(code) });
      const seconds = Number(/^retry-after: *(\d+)/im.exec(headers)?.[1] ?? 60);
      if (tries === TRIES || seconds > LONGEST_WAIT_SECONDS) throw failure;
      this.warn(`waiting ${seconds} s for the forge's rate limit`);
      await sleep(seconds * 1000);
    }
  }

  async write(method: string, path: string, body: object): Promise<void> {
    const early = (this.writes.at(-WRITES_A_MINUTE) ?? 0) + 60_000 - Date.now();
    if (early > 0) await sleep(early);
    await this.send(method, path, body);
    this.writes.push(Date.now());
  }

  parse<T>(text: string): T {
    try {
      return JSON.parse(text);
    } catch {
      throw new Failure(`${this.program}: the answer is no JSON: ${oneLine(text).slice(0, 200)}`);
    }
  }
}

// A forge takes a comment only on a file of the request's diff, and on a line only if the diff shows it.

export interface DiffPlace {
  path: string;
  oldPath: string;
  /** Absent for the file as a whole. */
  line?: number;
  /** Where an unchanged line was before. */
  oldLine?: number;
}

const DIFF = ['--literal-pathspecs', 'diff-tree', '-r', '--find-renames'];

function findLine(patch: string, wanted: number): Pick<DiffPlace, 'line' | 'oldLine'> | undefined {
  let [oldLine, line] = [Number.NaN, Number.NaN];
  for (const text of patch.split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) [oldLine, line] = [Number(hunk[1]), Number(hunk[2])];
    if (line === wanted && text[0] === '+') return { line };
    if (line === wanted && text[0] === ' ') return { line, oldLine };
    if (text[0] === ' ' || text[0] === '-') oldLine++;
    if (text[0] === ' ' || text[0] === '+') line++;
  }
  return undefined;
}

/** Gives a function that tells where a comment can go, the best first: the line, its file, and the diff's first file. */
export function placesInDiff(repo: Repo, base: string, head: string): (file?: string, line?: number) => DiffPlace[] {
  const files = changedFiles(repo, [base, head]).map(({ path, from = path }) => ({ path, oldPath: from }));
  return (file, line) => {
    const found = files.find(({ path }) => path === file) ?? files.find(({ oldPath }) => oldPath === file);
    if (!found) return files.slice(0, 1);
    const patch = () => git(repo, [...DIFF, '--unified=3', base, head, '--', found.path, found.oldPath]);
    const shown = line && found.path === file && findLine(patch(), line);
    return [...new Set([...(shown ? [{ ...found, ...shown }] : []), found, ...files.slice(0, 1)])];
  };
}

/** A pull or merge request. */
export interface ForgeRequest {
  url: string;
  title: string;
  description: string | null;
  author: string;
  /** `open`, or the forge's word for any other state. */
  state: string;
  /** The ids of its last commit and of the branch that it targets, and the refs that bring both. */
  head: string;
  target: string;
  refs: string[];
}

export interface ForgeComment {
  /** Its address in the API. */
  path: string;
  body: string;
  author?: string;
  /** Whether the account that is logged in wrote it. */
  isOwn: boolean;
  isEditedByOther?: boolean;
}

export interface ForgeThread {
  id: string;
  comments: ForgeComment[];
  isResolved: boolean;
  resolvedBy?: string;
}

/** `comments` are those on the request as a whole. */
export type Discussion = { comments: ForgeComment[]; threads: ForgeThread[] };

export type NewThread = DiffPlace & { body: string };

/** One request on one forge. `read` comes first, and threads are opened on the head that it gave last. */
export interface Forge {
  read(): Promise<ForgeRequest>;
  readDiscussion(): Promise<Discussion>;
  comment(body: string): Promise<unknown>;
  edit(comment: ForgeComment, body: string): Promise<unknown>;
  /** Opens all these threads on their lines in one write, or none. */
  openTogether?(threads: NewThread[]): Promise<unknown>;
  open(thread: NewThread): Promise<unknown>;
  reply(thread: ForgeThread, body: string): Promise<unknown>;
  setResolved(thread: ForgeThread, isResolved: boolean): Promise<unknown>;
}
