// Runs the person's `gh` or `glab`, which hold the login. Both have the same `api` command.

import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../base/errors.js';
import { oneLine } from '../base/text.js';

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
