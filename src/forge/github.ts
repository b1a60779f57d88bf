import { Failure } from '../base/messages.js';
import { type Forge, type ForgeClient, type ForgeThread, type NewThread, readRequestUrl } from './forge.js';

type User = { login: string } | null;
type Page<T> = { nodes: T[]; pageInfo: { hasNextPage: boolean; endCursor: string } };
type Comment = { id: string; body: string; isOwn: boolean; author: User; editor: User };
type Thread = { id: string; isResolved: boolean; resolvedBy: User; comments: Page<Comment> };
type Pull = Record<'id' | 'url' | 'title' | 'body' | 'state' | 'headRefOid' | 'baseRefOid' | 'baseRefName', string>;

const PULL = 'id,url,title,body,state,author,headRefOid,baseRefOid,baseRefName';
const PAGE = 'pageInfo { hasNextPage endCursor }';
const COMMENT = 'id: fullDatabaseId body isOwn: viewerDidAuthor author { login } editor { login }';
const THREAD = `id isResolved resolvedBy { login } comments(first: 100) { nodes { ${COMMENT} } ${PAGE} }`;

const placed = ({ path, line, body }: NewThread) =>
  line ? { path, body, line, side: 'RIGHT' } : { path, body, subject_type: 'file' };

/** It reads through GraphQL, since only that tells who resolved a thread and who edited a comment. */
export function onGitHub(client: ForgeClient, number: number): Forge {
  let at = { id: '', repo: '', pull: '', head: '' };

  async function list<T>(id: string, type: string, field: string, fields: string, first?: Page<T>): Promise<T[]> {
    const query = `query($id: ID!, $after: String) { node(id: $id) { ... on ${type} {
      page: ${field}(first: 100, after: $after) { nodes { ${fields} } ${PAGE} } } } }`;
    const all = [...(first?.nodes ?? [])];
    for (let page = first; !page || page.pageInfo.hasNextPage; all.push(...page.nodes)) {
      const body = { query, variables: { id, after: page?.pageInfo.endCursor } };
      page = (await client.send<{ data: { node: { page: Page<T> } } }>('POST', 'graphql', body)).data.node.page;
    }
    return all;
  }

  const readComments = (kind: string, comments: Comment[]) =>
    comments.map(({ id, author, editor, ...comment }) => ({
      ...comment,
      path: `${at.repo}/${kind}/comments/${id}`,
      author: author?.login,
      isEditedByOther: editor !== null && editor.login !== author?.login,
    }));

  return {
    async read() {
      const { stdout, error } = await client.run(['pr', 'view', String(number), '--json', PULL]);
      if (error) throw new Failure(`gh: ${error}`);
      const found = client.parse<Pull & { author: User }>(stdout);
      const { id, url, title, body: description, headRefOid: head, baseRefOid: target } = found;
      const { host, project } = readRequestUrl(url) ?? {};
      client.host = host;
      at = { id, head, repo: `repos/${project}`, pull: `repos/${project}/pulls/${number}` };
      const author = found.author?.login.replace(/^app\//, '') ?? '';
      const refs = [`refs/pull/${number}/head`, `refs/heads/${found.baseRefName}`];
      return { url, title, description, author, state: found.state.toLowerCase(), head, target, refs };
    },
    async readDiscussion() {
      const threads: ForgeThread[] = [];
      for (const thread of await list<Thread>(at.id, 'PullRequest', 'reviewThreads', THREAD)) {
        const all = await list(thread.id, 'PullRequestReviewThread', 'comments', COMMENT, thread.comments);
        threads.push({ ...thread, resolvedBy: thread.resolvedBy?.login, comments: readComments('pulls', all) });
      }
      return { threads, comments: readComments('issues', await list(at.id, 'PullRequest', 'comments', COMMENT)) };
    },
    comment: (body) => client.write('POST', `${at.repo}/issues/${number}/comments`, { body }),
    edit: ({ path }, body) => client.write('PATCH', path, { body }),
    openTogether(threads) {
      const review = { event: 'COMMENT', body: 'disput found these faults. Its summary says how to answer.' };
      return client.write('POST', `${at.pull}/reviews`, {
        ...review,
        commit_id: at.head,
        comments: threads.map(placed),
      });
    },
    open: (thread) => client.write('POST', `${at.pull}/comments`, { ...placed(thread), commit_id: at.head }),
    reply: ({ comments: [first] }, body) =>
      client.write('POST', `${at.pull}/comments/${first?.path.split('/').at(-1)}/replies`, { body }),
    setResolved({ id }, isResolved) {
      const mutation = `${isResolved ? 'resolve' : 'unresolve'}ReviewThread(input: { threadId: $id }) { thread { id } }`;
      return client.write('POST', 'graphql', { query: `mutation($id: ID!) { ${mutation} }`, variables: { id } });
    },
  };
}
