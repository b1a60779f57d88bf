// What the mocks of both forges share: one request on a bare repository, its comments, and the limit on writes.
import { execFileSync } from 'node:child_process';
import http from 'node:http';
import path from 'node:path';
import { GIT, PROJECT } from '../../support/repo.js';

export const TOOLS = path.resolve(PROJECT, process.env.DISPUT_TOOLS ?? '.tools', 'forges');
export const NUMBER = 7;
export const [AUTHOR, POSTER] = ['ada', 'bot'];

/** Thrown to answer with an error. */
export const refusal = (status, message, headers = {}) => ({ status, body: { message }, headers });

export class MockForge {
  state = 'open';
  title = 'Round half up';
  description = 'It rounds 2.5 to 3.';
  /** Comments on the request as a whole, and threads on its diff. */
  comments = [];
  threads = [];
  /** Each write that was taken, and how many were refused for their rate. */
  writes = [];
  limited = 0;
  mayResolve = true;
  isFork = false;
  /** Files that the forge's own diff leaves collapsed, so that it refuses their lines. */
  collapsed = [];
  /** What disput asked that the real forge would not understand. */
  mistakes = [];
  /** Called with each request before it is served. It may throw a refusal. */
  before = () => {};
  ids = 5_000_000_000;

  constructor(place) {
    this.place = place;
    this.bare = path.join(place.home, 'team/shop.git');
    this.server = http.createServer(async (request, response) => {
      let text = '';
      for await (const chunk of request.setEncoding('utf8')) text += chunk;
      const { status, body, headers } = await this.answer(request, text).catch((error) => {
        if (error.status) return error;
        this.mistakes.push(error);
        return refusal(500, error.message);
      });
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    });
    this.server.unref();
  }

  async answer({ method, url, headers }, text) {
    if (!/dummy$/.test(headers.authorization ?? headers['private-token'])) throw refusal(401, 'Bad credentials');
    if (text && !headers['content-type']?.startsWith('application/json')) throw refusal(415, 'Unsupported Media Type');
    const call = { method, url: new URL(url, 'http://localhost'), body: text ? JSON.parse(text) : undefined };
    call.isWrite = method !== 'GET' && !/^\s*query/.test(call.body?.query);
    this.before(call);
    if (call.isWrite && this.writes.filter(({ at }) => at > Date.now() - 60_000).length >= this.writesAMinute) {
      this.limited++;
      throw this.rateLimit(60);
    }
    const answer = await this.serve(call);
    if (call.isWrite) this.writes.push({ ...call, at: Date.now() });
    return answer;
  }

  git(...args) {
    return execFileSync(GIT, args, { cwd: this.bare, env: this.place.env, encoding: 'utf8' }).trim();
  }

  get head() {
    return this.git('rev-parse', this.headRef);
  }

  get target() {
    return this.git('rev-parse', 'main');
  }

  /** Undefined for a file that the diff lacks. Else the lines that it shows: each new number, with the old one or null. */
  readDiff(file) {
    const patch = this.git('-c', 'core.quotePath=false', 'diff', '-M', `main...${this.headRef}`);
    const section = patch.split(/^diff --git /m).find((each) => each.split('\n', 1)[0].endsWith(` b/${file}`));
    if (!section) return undefined;
    const shown = new Map();
    for (const hunk of this.collapsed.includes(file) ? [] : section.split(/^@@ /m).slice(1)) {
      let [old, now] = /-(\d+)\S* \+(\d+)/.exec(hunk).slice(1).map(Number);
      for (const [sign] of hunk.split('\n').slice(1)) {
        if (sign === '+') shown.set(now++, null);
        if (sign === ' ') shown.set(now++, old++);
        if (sign === '-') old++;
      }
    }
    return shown;
  }

  newComment(author, body) {
    if (body.length > this.longestComment) throw refusal(422, 'Body is too long');
    return { id: this.ids++, author, body: body.trim() };
  }

  say(author, body, thread) {
    const comment = this.newComment(author, body);
    (thread?.comments ?? this.comments).push(comment);
    return comment;
  }

  openThread(author, body, file, line) {
    this.threads.push({ id: `t${this.ids++}`, file, line, comments: [this.newComment(author, body)] });
  }

  editComment(id, body, among) {
    const comment = among.find((each) => each.id === Number(id));
    if (!comment) throw refusal(404, 'Not Found');
    Object.assign(comment, { body: this.newComment(POSTER, body).body, editor: POSTER });
  }

  get summary() {
    return this.comments.findLast(({ author }) => author === POSTER);
  }

  threadOf(title) {
    return this.threads.find(({ comments }) => comments[0].body.includes(title));
  }
}
