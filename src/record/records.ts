// Landed disputes. A commit names its record in a trailer, and a ref keeps that record's turns.
import { shellQuote, shortId } from '../base/messages.js';
import { type Commit, findCommit, git, type Repo, readCommit, records } from '../git/repo.js';
import { REFS } from './layout.js';

export const RECORD_TRAILER = 'Disput-Record';

/** A commit, and one record that it names. */
export interface Landed {
  commit: Commit;
  dispute: string;
}

/** Whether git takes a dispute's name as the last part of a ref. Such a name cannot be read as a revision or a pattern. */
export const isRecordName = (name: string): boolean =>
  /^[^\p{C}\s~^:?*[\\/]{1,200}$/u.test(name) && !/^\.|\.\.|@\{|\.$|\.lock$/.test(name);

export const recordRef = (dispute: string): string => `${REFS.records}/${dispute}`;

export const wholeRef = (dispute: string): string => `${REFS.whole}/${dispute}`;

/** The trailer of each commit of a condensed record. */
export const CONDENSED = 'Disput-Form: condensed';

export const isCondensed = ({ message }: Commit): boolean => message.split('\n').includes(CONDENSED);

const NAMING_LINE = new RegExp(`^[ \\t]*${RECORD_TRAILER}[ \\t]*:[ \\t]*(\\S+)[ \\t]*$\\r?\\n?`, 'gim');

export const withoutRecords = (message: string): string => message.replace(NAMING_LINE, '');

/**
 * The records that a commit's message names, in order. Any line counts, since a squash joins several messages, which
 * git indents and a forge follows with paragraphs of its own.
 */
export const namedRecords = (message: string): string[] => [
  ...new Set([...message.matchAll(NAMING_LINE)].map(([, name = '']) => name).filter(isRecordName)),
];

/** The landed commits among those that `git rev-list` gives for `revisions` (`[to, '^from']`), newest first. */
export async function listLanded(repo: Repo, revisions: string[]): Promise<Landed[]> {
  const search = ['--topo-order', '--fixed-strings', '--regexp-ignore-case', `--grep=${RECORD_TRAILER}`];
  const ids = records(git(repo, ['rev-list', ...search, '--stdin'], { input: `${revisions.join('\n')}\n` }));
  const commits = await Promise.all(ids.map((id) => readCommit(repo, id)));
  return commits.flatMap((commit) =>
    namedRecords(commit.message)
      .reverse()
      .map((dispute) => ({ commit, dispute })),
  );
}

/** The last turn's commit of a landed dispute, in the form that is sent, if this clone has its record. */
export const findRecord = async (repo: Repo, dispute: string): Promise<Commit | undefined> =>
  isRecordName(dispute) ? findCommit(repo, recordRef(dispute)) : undefined;

/** The same, in the fullest form that this clone has. */
export const findWholeRecord = async (repo: Repo, dispute: string): Promise<Commit | undefined> =>
  (isRecordName(dispute) && (await findCommit(repo, wholeRef(dispute)))) || findRecord(repo, dispute);

/** The command that gets one record, or with `*` all of them. */
export function fetchRecordCommand(repo: Repo, dispute: string): string {
  const remotes = records(git(repo, ['remote']));
  const remote = remotes.includes('origin') ? 'origin' : (remotes[0] ?? 'REMOTE');
  return `git fetch ${shellQuote(remote)} ${shellQuote(`${recordRef(dispute)}:${recordRef(dispute)}`)}`;
}

/** What to say of a record that a commit names and this clone lacks. */
export const missingRecord = (repo: Repo, { commit, dispute }: Landed): { message: string; fix: string } => ({
  message: `${shortId(commit.id)} names the record ${dispute}, which is not in this clone`,
  fix: `get it with \`${fetchRecordCommand(repo, dispute)}\`; whoever landed it sends it with \`disput push\``,
});
