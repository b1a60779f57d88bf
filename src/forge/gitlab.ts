import { Failure } from '../base/errors.js';
import type { ForgeClient } from './client.js';
import type { Forge } from './forge.js';

type User = { username: string };
type Note = { id: number; body: string; system: boolean; author: User; resolved?: boolean; resolved_by?: User | null };
type Thread = { id: string; notes: Note[] };
type MergeRequest = Record<'web_url' | 'title' | 'state' | 'sha' | 'target_branch', string> & {
  description: string | null;
  author: User;
  diff_refs: Record<'base_sha' | 'start_sha' | 'head_sha', string> | null;
};

export function onGitLab(client: ForgeClient, number: number): Forge {
  // glab fills in the project, and picks the host, from the clone's remotes.
  const request = `projects/:fullpath/merge_requests/${number}`;
  let version: MergeRequest['diff_refs'] = null;

  return {
    async read() {
      const found = await client.read<MergeRequest>([request]);
      const state = found.state === 'opened' ? 'open' : found.state;
      version = found.diff_refs;
      if (state === 'open' && version?.head_sha !== found.sha)
        throw new Failure(`glab: GitLab is still working out the changes of ${found.web_url}`, 'try again in a moment');
      return {
        url: found.web_url,
        title: found.title,
        description: found.description ?? '',
        author: found.author.username,
        state,
        head: found.sha,
        target: version?.start_sha ?? '',
        refs: [`refs/merge-requests/${number}/head`, `refs/heads/${found.target_branch}`],
      };
    },
    async readDiscussion() {
      const me = await client.read<User>(['user']);
      const all: Thread[] = [];
      // A page may be short and not the last, since GitLab leaves out what this account may not read.
      for (let page = 1, more = 1; more; page++) {
        const some = await client.read<Thread[]>([`${request}/discussions?per_page=100&page=${page}`]);
        all.push(...some);
        more = some.length;
      }
      const threads = all.map(({ id, notes }) => ({
        id,
        isResolved: notes[0]?.resolved ?? false,
        resolvedBy: notes[0]?.resolved_by?.username,
        // GitLab's own notes, such as "changed this line", carry the name of whoever pushed.
        comments: notes
          .filter(({ system }) => !system)
          .map(({ id, body, author: { username } }) => ({
            path: `${request}/notes/${id}`,
            body,
            author: username,
            isOwn: username === me.username,
          })),
      }));
      return { threads, comments: threads.flatMap(({ comments }) => comments.slice(0, 1)) };
    },
    comment: (body) => client.write([`${request}/notes`], { body }),
    edit: ({ path }, body) => client.write(['--method', 'PUT', path], { body }),
    open: ({ place: { path, oldPath, line, oldLine }, body }) =>
      client.write([`${request}/discussions`], {
        body,
        position: {
          ...version,
          old_path: oldPath,
          new_path: path,
          ...(line ? { position_type: 'text', new_line: line, old_line: oldLine } : { position_type: 'file' }),
        },
      }),
    reply: ({ id }, body) => client.write([`${request}/discussions/${id}/notes`], { body }),
    setResolved: ({ id }, resolved) => client.write(['--method', 'PUT', `${request}/discussions/${id}`], { resolved }),
  };
}
