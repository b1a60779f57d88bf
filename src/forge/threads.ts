// disput's comments on a request. Each begins with a marker, which counts only in a comment of the poster's own.

import { createHash } from 'node:crypto';
import { type DiffPlace, type Discussion, type Forge, type ForgeComment, type ForgeThread, isTaken } from './forge.js';

/** One fault's thread, as it should be. A comment that is there under its key is updated, and not posted again. */
interface WantedThread {
  key: string;
  /** Its objections. The first comment is written anew when one joins. */
  ids: string[];
  title?: string;
  where?: string;
  places(): DiffPlace[];
  body: string;
  replies: { key: string; body: string }[];
  /** Absent where either is right. */
  isResolved?: boolean;
}

const THREADS_IN_ONE_WRITE = 30;

export const shortHash = (text = ''): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

const marked = (words: string[], body = '') => `<!-- disput ${words.join(' ')} -->\n${body}`;

function readMarker(comment: ForgeComment | undefined, kind: string): string[] {
  const [first, ...words] = /^<!-- disput ([\w ]+) -->/.exec(comment?.body ?? '')?.[1]?.split(' ') ?? [];
  return comment?.isOwn && first === kind ? words : [];
}

/** `record` is the commit that carries the review's turns. */
export function findSummary({ comments }: Discussion): { comment?: ForgeComment; record?: string } {
  const comment = comments.find((each) => readMarker(each, 'summary').length);
  const [record] = readMarker(comment, 'summary');
  return { comment, record: record === 'none' || comment?.isEditedByOther ? undefined : record };
}

export async function postSummary(forge: Forge, discussion: Discussion, text: string, record = 'none'): Promise<void> {
  const [{ comment }, body] = [findSummary(discussion), marked(['summary', record], text)];
  if (!comment) await forge.comment(body);
  else if (comment.body !== body || comment.isEditedByOther) await forge.edit(comment, body);
}

export const findThread = ({ threads }: Discussion, key: string): ForgeThread | undefined =>
  threads.find(({ comments }) => readMarker(comments[0], 'fault')[0] === shortHash(key));

const findReply = ({ comments }: ForgeThread, key: string) =>
  comments.find((each) => readMarker(each, 'reply')[0] === shortHash(key));

/** Both forges number their comments in the order in which they are written. */
const idOf = (comment?: ForgeComment) => Number(comment?.path.split('/').at(-1));

/** The id of the last comment from before the thread's fault took it over, or 0. */
const takenOverAfter = ({ comments }: ForgeThread) => Number(readMarker(comments[0], 'fault')[3]) || 0;

/** What `author` wrote about a thread's fault: all of it, or what follows the reply with the key `after`. */
export function readAuthorsReplies(thread: ForgeThread, author: string, after?: string): string {
  const start = after ? findReply(thread, after) : thread.comments[0];
  const later = start ? thread.comments.slice(thread.comments.indexOf(start) + 1) : [];
  const replies = later.filter((each) => each.author === author && !readMarker(each, 'reply').length);
  return replies.flatMap((each) => (idOf(each) > takenOverAfter(thread) ? each.body.trim() : [])).join('\n\n');
}

/** The ways to know a fault again, the surest first. The last two find the thread that an earlier review opened. */
const signsOf = ({ key, title = '', where = title }: WantedThread) =>
  [key, `${where.split(':')[0]} ${title.toLowerCase()}`, where].map(shortHash);

const faultMarker = (fault: WantedThread, after = 0) => ['fault', ...signsOf(fault), `${after}`, ...fault.ids];

function matchThreads({ threads }: Discussion, faults: WantedThread[]): Map<WantedThread, ForgeThread> {
  const matched = new Map<WantedThread, ForgeThread>();
  for (const sign of [0, 1, 2]) {
    for (const fault of faults.filter((each) => !matched.has(each))) {
      const [taken, wanted] = [new Set(matched.values()), signsOf(fault)[sign]];
      const alike = threads.filter(
        (each) => !taken.has(each) && readMarker(each.comments[0], 'fault')[sign] === wanted,
      );
      // A fault that has only its place in common with a settled one is another fault.
      const thread = alike.find(({ isResolved }) => sign < 2 || !isResolved);
      if (thread) matched.set(fault, thread);
    }
  }
  return matched;
}

async function openThreads(forge: Forge, faults: WantedThread[]): Promise<void> {
  const left = new Set(faults.map((each) => ({ body: marked(faultMarker(each), each.body), places: each.places() })));
  const onLines = [...left].filter(({ places }) => places[0]?.line);
  while (forge.openTogether && onLines.length) {
    const some = onLines.splice(0, THREADS_IN_ONE_WRITE);
    const write = forge.openTogether(some.map(({ body, places }) => ({ ...(places[0] as DiffPlace), body })));
    if (await isTaken(write, [422])) for (const each of some) left.delete(each);
  }
  // The forge's diff may differ from git's, or be cut short. A refusal of the last place is an error.
  for (const { body, places } of left)
    for (const place of places)
      if (await isTaken(forge.open({ ...place, body }), place === places.at(-1) ? [] : [400, 422])) break;
}

/** Sends what the request lacks, and nothing else. False if the forge does not let this account resolve threads. */
export async function postThreads(forge: Forge, discussion: Discussion, faults: WantedThread[]): Promise<boolean> {
  let matched = matchThreads(discussion, faults);
  const missing = faults.filter((fault) => !matched.has(fault) && !fault.isResolved);
  await openThreads(forge, missing);
  if (missing.some(({ replies }) => replies.length)) matched = matchThreads(await forge.readDiscussion(), faults);

  let mayResolve = true;
  for (const [fault, thread] of matched) {
    const first = thread.comments[0] as ForgeComment;
    const isTakenOver = readMarker(first, 'fault')[0] !== shortHash(fault.key);
    const marker = marked(faultMarker(fault, isTakenOver ? idOf(thread.comments.at(-1)) : takenOverAfter(thread)));
    if (!first.body.startsWith(marker)) await forge.edit(first, marker + fault.body);
    let hasLastWord = readMarker(thread.comments.at(-1), 'reply').length > 0;
    for (const reply of fault.replies) {
      const [posted, body] = [findReply(thread, reply.key), marked(['reply', shortHash(reply.key)], reply.body)];
      if (!posted) await forge.reply(thread, body);
      else if (posted.body !== body) await forge.edit(posted, body);
      hasLastWord ||= !posted;
    }
    // People may go on talking in the thread of a closed objection.
    const isDue = fault.isResolved === !thread.isResolved && (thread.isResolved || hasLastWord);
    // GitHub's GraphQL refuses with the status 200.
    if (isDue && mayResolve) mayResolve = await isTaken(forge.setResolved(thread, !thread.isResolved), [200, 403]);
  }
  return mayResolve;
}
