import { Failure } from '../base/messages.js';
import type { Forge, ForgeClient } from './forge.js';

type User = { username: string };
type Note = { id: number; body: string; system: boolean; author: User; resolved?: boolean; resolved_by?: User | null };
type Thread = { id: string; notes: Note[] };
type Version = Record<'base_sha' | 'start_sha' | 'head_sha', string> | null;
type MergeRequest = Record<'web_url' | 'title' | 'description' | 'state' | 'sha' | 'target_branch', string>;

export function onGitLab(client: ForgeClient, number: number): Forge {
  // glab fills in the project, and picks the host, from the clone's remotes.
  const request = `projects/:fullpath/merge_requests/${number}`;
  let version: Version = null;

  return {
    async read() {
      const found = await client.send<MergeRequest & { author: User; diff_refs: Version }>('GET', request);
      const { web_url: url, title, description, author, sha: head } = found;
      const state = found.state === 'opened' ? 'open' : found.state;
      version = found.diff_refs;
      if (state === 'open' && version?.head_sha !== head)
        throw new Failure(`GitLab is still working out the changes of ${url}`, 'try again in a moment');
      const refs = [`refs/merge-requests/${number}/head`, `refs/heads/${found.target_branch}`];
      return { url, title, description, author: author.username, state, head, target: version?.start_sha ?? '', refs };
    },
    async readDiscussion() {
      const me = await client.send<User>('GET', 'user');
      const all: Thread[] = [];
      // A page may be short and not the last, since GitLab leaves out what this account may not read.
      for (let page = 1, before = -1; all.length > before; page++) {
        before = all.length;
        all.push(...(await client.send<Thread[]>('GET', `${request}/discussions?per_page=100&page=${page}`)));
      }
      const threads = all.map(({ id, notes }) => ({
        id,
        isResolved: notes[0]?.resolved ?? false,
        resolvedBy: notes[0]?.resolved_by?.username,
        // GitLab's own notes, such as "changed this line", carry the name of whoever pushed.
        comments: notes.flatMap(({ id, body, system, author: { username: author } }) =>
          system ? [] : { path: `${request}/notes/${id}`, body, author, isOwn: author === me.username },
        ),
      }));
      return { threads, comments: threads.flatMap(({ comments }) => comments.slice(0, 1)) };
    },
    comment: (body) => client.write('POST', `${request}/notes`, { body }),
    edit: ({ path }, body) => client.write('PUT', path, { body }),
    open({ path, oldPath, line, oldLine, body }) {
      const place = line ? { position_type: 'text', new_line: line, old_line: oldLine } : { position_type: 'file' };
      const position = { ...version, ...place, old_path: oldPath, new_path: path };
      return client.write('POST', `${request}/discussions`, { body, position });
    },
    reply: ({ id }, body) => client.write('POST', `${request}/discussions/${id}/notes`, { body }),
    setResolved: ({ id }, resolved) => client.write('PUT', `${request}/discussions/${id}`, { resolved }),
  };
}
