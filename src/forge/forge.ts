// What disput needs of a forge. `github.ts` and `gitlab.ts` have all that differs.

import type { DiffPlace } from './places.js';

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
