import { memo } from '../base/async.js';
import { type Parsed, Refusal, type Source, sourceOf } from '../base/messages.js';
import { BACKLOG } from '../base/paths.js';
import type { Repo } from '../git/repo.js';
import { entryAt, readEntry } from '../git/trees.js';
import type { BacklogItem } from '../schema/backlog-item.js';
import { commitsByTurn } from './history.js';
import { readWorkFile } from './work-file.js';

/** The items of the backlog in the work tree. */
export async function savedBacklog(repo: Repo): Promise<BacklogItem[]> {
  const { readBacklog } = await import('../schema/backlog.js');
  const { value, problems } = readBacklog(readWorkFile(repo, BACKLOG) ?? sourceOf(BACKLOG, ''));
  if (!value) throw new Refusal(problems);
  return value;
}

/** A backlog with some of its items ticked, as a file to write. */
export async function tickItems(
  { bytes }: Source,
  items: BacklogItem[],
  note?: string,
): Promise<Record<string, string>> {
  const { tick } = await import('../schema/backlog.js');
  return { [BACKLOG]: items.reduceRight((text, item) => tick(text, item, note), Buffer.from(bytes).toString()) };
}

const backlogs = memo<Parsed<BacklogItem[]>>(16);

/** The backlog in a tree. The Markdown parser is loaded only here, so that most hooks never pay for it. */
export async function backlogAt(repo: Repo, tree: string | undefined): Promise<Parsed<BacklogItem[]>> {
  const entry = await entryAt(repo, tree, BACKLOG);
  if (!entry) return { value: [], problems: [] };
  const { readBacklog } = await import('../schema/backlog.js');
  return backlogs(entry.id, async () => readBacklog(await readEntry(repo, entry, BACKLOG)));
}

/** The items of the backlog as it was at a dispute's turn 0. None, if this clone lacks that commit. */
export async function openedBacklog(repo: Repo, tip: string, dispute: string): Promise<BacklogItem[]> {
  return (await backlogAt(repo, (await commitsByTurn(repo, tip, dispute)).get(0)?.tree)).value ?? [];
}
