import { Failure } from '../base/errors.js';
import { readRequestUrl } from './address.js';
import type { ForgeClient } from './client.js';
import type { Forge, ForgeComment, ForgeThread } from './forge.js';

type User = { login: string } | null;
type Page<T> = { nodes: T[]; pageInfo: { hasNextPage: boolean; endCursor: string } };
type Comment = { fullDatabaseId: string; body: string; viewerDidAuthor: boolean; author: User; editor: User };
type Thread = { id: string; isResolved: boolean; resolvedBy: User; comments: Page<Comment> };
type Pull = Record<'id' | 'url' | 'title' | 'body' | 'state' | 'headRefOid' | 'baseRefOid' | 'baseRefName', string>;

const PULL = 'id,url,title,body,state,author,headRefOid,baseRefOid,baseRefName';
const PAGE = 'pageInfo { hasNextPage endCursor }';
const COMMENT = 'fullDatabaseId body viewerDidAuthor author { login } editor { login }';
const THREAD = `id isResolved resolvedBy { login } comments(first: 100) { nodes { ${COMMENT} } ${PAGE} }`;

/** It reads through GraphQL, since only that tells who resolved a thread and who edited a comment. */
export function onGitHub(client: ForgeClient, number: number): Forge {
  let at = { id: '', host: '', repo: '', head: '' };
  const post = (path: string, body: object) => client.write(['--hostname', at.host, path], body);
  const pull = () => `${at.repo}/pulls/${number}`;

  async function list<T>(id: string, type: string, field: string, fields: string, first?: Page<T>): Promise<T[]> {
    const query = `query($id: ID!, $after: String) { node(id: $id) { ... on ${type} {
      page: ${field}(first: 100, after: $after) { nodes { ${fields} } ${PAGE} } } } }`;
    const all = [...(first?.nodes ?? [])];
    for (let page = first; !page || page.pageInfo.hasNextPage; all.push(...page.nodes)) {
      const body = { query, variables: { id, after: page?.pageInfo.endCursor } };
      const { data } = await client.read<{ data: { node: { page: Page<T> } } }>(
        ['--hostname', at.host, 'graphql'],
        body,
      );
      page = data.node.page;
    }
    return all;
  }

  const readComment = (kind: string, { fullDatabaseId, body, viewerDidAuthor, author, editor }: Comment) => ({
    path: `${at.repo}/${kind}/comments/${fullDatabaseId}`,
    body,
    author: author?.login,
    isOwn: viewerDidAuthor,
    isEditedByOther: editor !== null && editor.login !== author?.login,
  });

  return {
    async read() {
      const { stdout, error } = await client.run(['pr', 'view', String(number), '--json', PULL]);
      if (error) throw new Failure(`gh: ${error}`);
      const { id, url, title, body, state, author, ...refs } = client.parse<Pull & { author: User }>(stdout);
      const { host = '', project } = readRequestUrl(url) ?? {};
      at = { id, host, repo: `repos/${project}`, head: refs.headRefOid };
      return {
        url,
        title,
        description: body,
        author: author?.login.replace(/^app\//, '') ?? '',
        state: state.toLowerCase(),
        head: refs.headRefOid,
        target: refs.baseRefOid,
        refs: [`refs/pull/${number}/head`, `refs/heads/${refs.baseRefName}`],
      };
    },
    async readDiscussion() {
      const threads: ForgeThread[] = [];
      for (const { comments, resolvedBy, ...thread } of await list<Thread>(
        at.id,
        'PullRequest',
        'reviewThreads',
        THREAD,
      )) {
        const all = await list(thread.id, 'PullRequestReviewThread', 'comments', COMMENT, comments);
        threads.push({
          ...thread,
          resolvedBy: resolvedBy?.login,
          comments: all.map((each) => readComment('pulls', each)),
        });
      }
      const comments = await list<Comment>(at.id, 'PullRequest', 'comments', COMMENT);
      return { threads, comments: comments.map((each) => readComment('issues', each)) };
    },
    comment: (body) => post(`${at.repo}/issues/${number}/comments`, { body }),
    edit: ({ path }, body) => client.write(['--hostname', at.host, '--method', 'PATCH', path], { body }),
    openTogether: (threads) =>
      post(`${pull()}/reviews`, {
        commit_id: at.head,
        event: 'COMMENT',
        body: "Faults that disput's approvers found. Its summary says how to answer.",
        comments: threads.map(({ place: { path, line }, body }) => ({ path, line, side: 'RIGHT', body })),
      }),
    open: ({ place: { path, line }, body }) =>
      post(`${pull()}/comments`, {
        commit_id: at.head,
        path,
        body,
        ...(line ? { line, side: 'RIGHT' } : { subject_type: 'file' }),
      }),
    reply: ({ comments }, body) =>
      post(`${pull()}/comments/${(comments[0] as ForgeComment).path.split('/').at(-1)}/replies`, { body }),
    setResolved: ({ id }, isResolved) =>
      post('graphql', {
        query: `mutation($id: ID!) { ${isResolved ? '' : 'un'}resolveReviewThread(input: { threadId: $id }) { thread { id } } }`,
        variables: { id },
      }),
  };
}
