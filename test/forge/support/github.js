// GitHub, as far as disput uses it. GraphQL runs on GitHub's published schema, and each REST call and its status are
// checked against the published OpenAPI description.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import Ajv from 'ajv';
import { AUTHOR, MockForge, NUMBER, POSTER, refusal, TOOLS } from './server.js';

const readJson = (name) => JSON.parse(fs.readFileSync(path.join(TOOLS, name), 'utf8'));
assert.ok(fs.existsSync(path.join(TOOLS, 'api.github.com.json')), 'run scripts/install-forges.sh');
const { buildClientSchema, graphql, parse, validate } = createRequire(`${TOOLS}/`)('graphql');
const schema = buildClientSchema(readJson('node_modules/@octokit/graphql-schema/schema.json'));
const { paths } = readJson('api.github.com.json');
const ajv = new Ajv({ strict: false });

const user = (login) => (login ? { __typename: 'User', login, id: login, name: login } : null);

const paged =
  (all) =>
  ({ first, after }) => {
    assert.ok(first >= 1 && first <= 100);
    const end = Number(after ?? 0) + first;
    return { nodes: all.slice(end - first, end), pageInfo: { hasNextPage: end < all.length, endCursor: `${end}` } };
  };

const commentNode = ({ id, author, body, editor }) => ({
  fullDatabaseId: `${id}`,
  body,
  author: user(author),
  editor: user(editor),
  viewerDidAuthor: author === POSTER,
});

const threadNode = ({ id, resolvedBy, comments }) => ({
  __typename: 'PullRequestReviewThread',
  id,
  isResolved: Boolean(resolvedBy),
  resolvedBy: user(resolvedBy),
  comments: paged(comments.map(commentNode)),
});

export class GitHub extends MockForge {
  program = 'gh';
  host = 'github.localhost';
  url = `http://github.localhost/team/shop/pull/${NUMBER}`;
  headRef = `refs/pull/${NUMBER}/head`;
  writesAMinute = 80;
  longestComment = 65_536;
  login = { GH_HOST: this.host, GH_TOKEN: 'dummy' };

  async start() {
    const socket = path.join(this.place.home, 'gh.sock');
    await new Promise((resolve) => this.server.listen(socket, resolve));
    this.place.write({
      '../.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${socket}\ntelemetry: disabled\n`,
    });
  }

  rateLimit = (seconds) => refusal(403, 'You have exceeded a secondary rate limit.', { 'retry-after': `${seconds}` });

  pull = () => ({
    __typename: 'PullRequest',
    id: 'PR',
    number: NUMBER,
    url: this.url,
    title: this.title,
    body: this.description,
    state: this.state.toUpperCase(),
    author: user(AUTHOR),
    headRefOid: () => this.head,
    baseRefOid: () => this.target,
    baseRefName: 'main',
    isCrossRepository: this.isFork,
    comments: paged(this.comments.map(commentNode)),
    reviewThreads: paged(this.threads.map(threadNode)),
  });

  setResolved({ input: { threadId } }, resolvedBy) {
    if (!this.mayResolve) throw new Error('Resource not accessible by integration');
    const thread = this.threads.find(({ id }) => id === threadId);
    return { thread: threadNode(Object.assign(thread, { resolvedBy })) };
  }

  root = {
    repository: () => ({
      pullRequest: ({ number }) => {
        if (number !== NUMBER) throw new Error(`Could not resolve to a PullRequest with the number of ${number}.`);
        return this.pull();
      },
    }),
    node: ({ id }) => (id === 'PR' ? this.pull() : threadNode(this.threads.find((each) => each.id === id))),
    resolveReviewThread: (args) => this.setResolved(args, POSTER),
    unresolveReviewThread: (args) => this.setResolved(args, undefined),
  };

  checkPlace(commit, { path: file, line, side, subject_type }) {
    assert.equal(commit, this.head);
    assert.ok(subject_type === 'file' ? line === undefined : side === 'RIGHT');
    const shown = this.readDiff(file);
    if (!shown || (subject_type !== 'file' && !shown.has(line))) throw refusal(422, 'Line could not be resolved');
  }

  routes = {
    'post pulls/{pull_number}/reviews': ({ commit_id, event, body, comments }) => {
      assert.ok(event === 'COMMENT' && body);
      for (const each of comments) this.checkPlace(commit_id, each);
      for (const each of comments) this.openThread(POSTER, each.body, each.path, each.line);
    },
    'post pulls/{pull_number}/comments': (comment) => {
      this.checkPlace(comment.commit_id, comment);
      this.openThread(POSTER, comment.body, comment.path, comment.line);
    },
    'post pulls/{pull_number}/comments/{comment_id}/replies': ({ body }, id) => {
      const thread = this.threads.find(({ comments }) => comments[0].id === Number(id));
      if (!thread) throw refusal(404, 'Not Found');
      this.say(POSTER, body, thread);
    },
    'patch pulls/comments/{comment_id}': ({ body }, id) =>
      this.editComment(
        id,
        body,
        this.threads.flatMap(({ comments }) => comments),
      ),
    'post issues/{issue_number}/comments': ({ body }) => this.say(POSTER, body),
    'patch issues/comments/{comment_id}': ({ body }, id) => this.editComment(id, body, this.comments),
  };

  async serve({ method, url, body }) {
    if (url.pathname === '/graphql') {
      assert.deepEqual(validate(schema, parse(body.query)), []);
      const call = { schema, source: body.query, rootValue: this.root, variableValues: body.variables };
      return { status: 200, body: await graphql(call) };
    }
    for (const [route, act] of Object.entries(this.routes)) {
      const [verb, template] = route.split(' ');
      const pattern = template.replace(/{\w+_number}/, NUMBER).replace('{comment_id}', '(\\d+)');
      const found = verb === method.toLowerCase() && url.pathname.match(`^/repos/team/shop/${pattern}$`);
      if (!found) continue;
      const { requestBody, responses } = paths[`/repos/{owner}/{repo}/${template}`][verb];
      const { schema: shape } = requestBody.content['application/json'];
      assert.ok(ajv.validate(shape, body), ajv.errorsText());
      assert.ok(Object.keys(body).every((key) => key in shape.properties));
      try {
        act(body, found[1]);
      } catch (error) {
        assert.ok(!error.status || error.status in responses, `${route} does not answer ${error.status}`);
        throw error;
      }
      return { status: Number(Object.keys(responses)[0]), body: {} };
    }
    assert.fail(`no route for ${method} ${url.pathname}`);
  }
}
