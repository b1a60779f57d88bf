// GitLab, as far as disput uses it.
import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { AUTHOR, MockForge, NUMBER, POSTER, refusal } from './server.js';

const note = ({ id, author, body, system = false }, thread) => ({
  id,
  body,
  system,
  author: { username: author },
  ...(thread && {
    resolved: Boolean(thread.resolvedBy),
    resolved_by: thread.resolvedBy && { username: thread.resolvedBy },
  }),
});

export class GitLab extends MockForge {
  program = 'glab';
  // A host that does not say which forge it is.
  host = 'code.localhost';
  url = `http://code.localhost/team/shop/-/merge_requests/${NUMBER}`;
  headRef = `refs/merge-requests/${NUMBER}/head`;
  writesAMinute = 60;
  longestComment = 1_000_000;
  login = { GITLAB_TOKEN: 'dummy' };

  async start() {
    await new Promise((resolve) => this.server.listen(0, '127.0.0.1', resolve));
    const hosts = { [this.host]: { api_protocol: 'http', api_host: `127.0.0.1:${this.server.address().port}` } };
    this.place.write({ '../.config/glab-cli/config.yml': stringify({ check_update: false, telemetry: false, hosts }) });
    this.place.ok('chmod 600 ~/.config/glab-cli/config.yml');
  }

  rateLimit = (seconds) => refusal(429, 'Retry later', { 'retry-after': `${seconds}` });

  get version() {
    return { base_sha: this.git('merge-base', 'main', this.headRef), start_sha: this.target, head_sha: this.head };
  }

  newComment(author, body) {
    if (author === POSTER) assert.doesNotMatch(body, /^\//m, 'GitLab would run this line as a quick action');
    return super.newComment(author, body);
  }

  findThread(id) {
    return this.threads.find((each) => each.id === id) ?? assert.fail(`no discussion ${id}`);
  }

  routes = {
    'GET ': () => {
      const { version, url, title, description } = this;
      const state = this.state === 'open' ? 'opened' : this.state;
      const refs = { sha: version.head_sha, target_branch: 'main', diff_refs: version };
      const projects = { project_id: 1, source_project_id: this.isFork ? 2 : 1 };
      return { web_url: url, title, description, state, author: { username: AUTHOR }, ...refs, ...projects };
    },
    'GET /discussions': (_body, _id, query) => {
      const size = Math.min(Number(query.get('per_page') ?? 20), 100);
      const end = Number(query.get('page') ?? 1) * size;
      return [
        ...this.comments.map((each) => ({ id: `n${each.id}`, individual_note: true, notes: [note(each)] })),
        ...this.threads.map((thread) => ({ id: thread.id, notes: thread.comments.map((each) => note(each, thread)) })),
      ].slice(end - size, end);
    },
    'POST /notes': ({ body }) => this.say(POSTER, body),
    'PUT /notes/(\\d+)': ({ body }, id) =>
      this.editComment(id, body, [...this.comments, ...this.threads.flatMap(({ comments }) => comments)]),
    'POST /discussions': ({ body, position }) => {
      const { position_type, old_path, new_path, new_line, old_line = null, ...version } = position;
      assert.deepEqual(version, this.version);
      assert.ok(old_path && ['text', 'file'].includes(position_type));
      const shown = this.readDiff(new_path);
      if (!shown || (position_type === 'text' && shown.get(new_line) !== old_line))
        throw refusal(400, '400 Bad request - Note {:line_code=>["must be a valid line code"]}');
      this.openThread(POSTER, body, new_path, new_line);
    },
    'POST /discussions/(\\w+)/notes': ({ body }, id) => this.say(POSTER, body, this.findThread(id)),
    'PUT /discussions/(\\w+)': ({ resolved }, id) => {
      if (!this.mayResolve) throw refusal(403, '403 Forbidden');
      this.findThread(id).resolvedBy = resolved ? POSTER : undefined;
    },
  };

  serve({ method, url: { pathname, searchParams }, body }) {
    if (pathname === '/api/v4/user') return { status: 200, body: { username: POSTER } };
    const [, number, rest] = /^\/api\/v4\/projects\/team%2Fshop\/merge_requests\/(\d+)(.*)/.exec(pathname) ?? [];
    if (Number(number) !== NUMBER) throw refusal(404, '404 Not found');
    for (const [route, act] of Object.entries(this.routes)) {
      const found = `${method} ${rest}`.match(`^${route}$`);
      if (found) return { status: method === 'POST' ? 201 : 200, body: act(body, found[1], searchParams) ?? {} };
    }
    assert.fail(`no route for ${method} ${pathname}`);
  }
}
