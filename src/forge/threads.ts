// disput's comments on a request. Each begins with a marker, which counts only in a comment of the poster's own.

import { createHash } from 'node:crypto';
import { ForgeRefusal } from './client.js';
import type { Discussion, Forge, ForgeComment, ForgeThread } from './forge.js';
import type { DiffPlace } from './places.js';

/** One fault's thread, as it should be. */
export interface WantedThread {
  /** Its objections. */
  ids: string[];
  title: string;
  where?: string;
  places(): DiffPlace[];
  body: string;
  /** A reply that has the key of an earlier one takes its place. */
  replies: { key: string; body: string }[];
  /** Absent where either is right. */
  isResolved?: boolean;
}

const THREADS_IN_ONE_WRITE = 30;

const digest = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 12);

const marked = (words: string[], body: string) => `<!-- disput ${words.join(' ')} -->\n${body}`;

function readMarker(comment: ForgeComment | undefined, kind: string): string[] | undefined {
  const [first, ...words] = /^<!-- disput ([\w, -]+) -->/.exec(comment?.body ?? '')?.[1]?.split(' ') ?? [];
  return comment?.isOwn && first === kind ? words : undefined;
}

/** `record` is the commit that carries the review's turns. */
export function findSummary({ comments }: Discussion): { comment?: ForgeComment; record?: string } {
  const comment = comments.find((each) => readMarker(each, 'summary'));
  const [record = ''] = readMarker(comment, 'summary') ?? [];
  return { comment, record: /^[0-9a-f]{40,64}$/.test(record) && !comment?.isEditedByOther ? record : undefined };
}

export async function postSummary(forge: Forge, discussion: Discussion, text: string, record = 'none'): Promise<void> {
  const [{ comment }, body] = [findSummary(discussion), marked(['summary', record], text)];
  if (!comment) await forge.comment(body);
  else if (comment.body !== body || comment.isEditedByOther) await forge.edit(comment, body);
}

export const findThread = ({ threads }: Discussion, dispute: string, id: string): ForgeThread | undefined =>
  threads.find(({ comments }) => {
    const [review, ids] = readMarker(comments[0], 'fault') ?? [];
    return review === digest(dispute) && ids?.split(',').includes(id);
  });

/** What `author` wrote in a thread: all of it, or what follows the reply with the key `after`. */
export function readAuthorsReplies({ comments }: ForgeThread, dispute: string, author: string, after?: string) {
  const start = after
    ? comments.findIndex((each) => readMarker(each, 'reply')?.join() === `${digest(dispute)},${after}`)
    : 0;
  const later = start < 0 ? [] : comments.slice(start + 1);
  const replies = later.filter((each) => each.author === author && !readMarker(each, 'reply'));
  return replies.map(({ body }) => body.trim()).join('\n\n');
}

const faultMarker = (dispute: string, { ids, title, where = title }: WantedThread) => [
  ...['fault', digest(dispute), ids.join(',')],
  ...[digest(`${where.split(':')[0]} ${title.toLowerCase()}`), digest(where)],
];

/** A fault takes over the thread of an earlier review that has its title, or else an open one in its place. */
function matchThreads(discussion: Discussion, dispute: string, faults: WantedThread[]) {
  const matched = new Map<WantedThread, ForgeThread>();
  const match = (fits: (thread: ForgeThread, is: string[], wanted: string[], fault: WantedThread) => boolean) => {
    for (const fault of faults.filter((each) => !matched.has(each))) {
      const [taken, wanted] = [new Set(matched.values()), faultMarker(dispute, fault).slice(1)];
      const thread = discussion.threads.find((each) => {
        const is = readMarker(each.comments[0], 'fault');
        return is && !taken.has(each) && fits(each, is, wanted, fault);
      });
      if (thread) matched.set(fault, thread);
    }
  };
  match(
    (_, [review, ids], wanted, fault) => review === wanted[0] && fault.ids.some((id) => ids?.split(',').includes(id)),
  );
  match((_, is, wanted) => is[0] !== wanted[0] && is[2] === wanted[2]);
  match(({ isResolved }, is, wanted) => is[0] !== wanted[0] && is[3] === wanted[3] && !isResolved);
  return matched;
}

/** False if the forge answers with one of these statuses. */
const isTaken = (write: Promise<unknown>, statuses: number[]): Promise<boolean> =>
  write.then(
    () => true,
    (error) => (error instanceof ForgeRefusal && statuses.includes(error.status) ? false : Promise.reject(error)),
  );

async function openThreads(forge: Forge, threads: { body: string; places: DiffPlace[] }[]): Promise<void> {
  const left = new Set(threads);
  const onLines = threads.filter(({ places }) => places[0]?.line);
  while (forge.openTogether && onLines.length) {
    const some = onLines.splice(0, THREADS_IN_ONE_WRITE);
    const write = forge.openTogether(some.map(({ body, places }) => ({ body, place: places[0] as DiffPlace })));
    if (await isTaken(write, [422])) for (const each of some) left.delete(each);
  }
  // The forge's diff may differ from git's, or be cut short. A refusal of the last place is an error.
  for (const { body, places } of left)
    for (const place of places)
      if (await isTaken(forge.open({ body, place }), place === places.at(-1) ? [] : [400, 422])) break;
}

/** Sends what the request lacks, and nothing else. False if the forge does not let this account resolve threads. */
export async function postThreads(forge: Forge, found: Discussion, dispute: string, faults: WantedThread[]) {
  let matched = matchThreads(found, dispute, faults);
  const bodyOf = (fault: WantedThread) => marked(faultMarker(dispute, fault), fault.body);
  const missing = faults.filter((fault) => !matched.has(fault) && !fault.isResolved);
  await openThreads(
    forge,
    missing.map((fault) => ({ body: bodyOf(fault), places: fault.places() })),
  );
  if (missing.some(({ replies }) => replies.length))
    matched = matchThreads(await forge.readDiscussion(), dispute, faults);

  let mayResolve = true;
  for (const [fault, thread] of matched) {
    const first = thread.comments[0] as ForgeComment;
    if (!first.body.startsWith(marked(faultMarker(dispute, fault), ''))) await forge.edit(first, bodyOf(fault));
    let hasLastWord = readMarker(thread.comments.at(-1), 'reply') !== undefined;
    for (const { key, body: text } of fault.replies) {
      const [marker, body] = ['', text].map((each) => marked(['reply', digest(dispute), key], each)) as [
        string,
        string,
      ];
      const posted = thread.comments.find((each) => each.isOwn && each.body.startsWith(marker));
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
