import { oneLine } from '../base/messages.js';

export interface BacklogItem {
  /** The rest of its first line, without the box and without `[USER]`. */
  text: string;
  /** Its further lines, without their common indentation. */
  body: string;
  ticked: boolean;
  user: boolean;
  line: number;
  lastLine: number;
  /** The item that it is nested in. */
  parent?: BacklogItem;
}

/** Most text is printable ASCII with single spaces, and needs no work. */
const comparable = (text: string) => (/[^!-~ ]|^ | $| {2}/.test(text) ? oneLine(text).normalize('NFC') : text);

/** Equal for two items that differ only in how they were typed or saved. */
export const essenceOf = ({ ticked, user, text, body }: BacklogItem): string =>
  [ticked, user, comparable(text), comparable(body)].join('\n');

const within = (item: BacklogItem, test: (outer: BacklogItem) => boolean): boolean =>
  item.parent !== undefined && (test(item.parent) || within(item.parent, test));

const isWork = (item: BacklogItem) => !item.ticked && !item.user && !within(item, (outer) => outer.user);

/** What a dispute can take up. An item nested in unticked work is part of that work. */
export const pendingWork = (items: BacklogItem[]): BacklogItem[] =>
  items.filter((item) => item.text && isWork(item) && !within(item, isWork));

export const pendingDecisions = (items: BacklogItem[]): BacklogItem[] =>
  items.filter((item) => item.user && !item.ticked);

/** Whether `after` has an unticked item that `before` lacks. One that is only unticked, moved or respaced is not new. */
export function addsAnItem(before: BacklogItem[], after: BacklogItem[]): boolean {
  const surplus = new Map<string, number>();
  const tally = ({ text }: BacklogItem, by: number) =>
    surplus.set(comparable(text), (surplus.get(comparable(text)) ?? 0) + by);
  for (const item of after) tally(item, 1);
  for (const item of before) tally(item, -1);
  return after.some(({ text, ticked }) => text && !ticked && (surplus.get(comparable(text)) ?? 0) > 0);
}

export const isSameText = (a = '', b = ''): boolean => comparable(a) === comparable(b);

/** A dispute's turn 0. */
type Opening = { task?: string; body: string } | undefined;

/** Ticking a sub-item leaves an item the same. */
const hasBody = (body = '') => {
  const unticked = (text: string) => text.replace(/\[\s*x?\s*\]/gi, '[ ]');
  return (item: BacklogItem) => isSameText(unticked(item.body), unticked(body));
};

export const namedBy = (items: BacklogItem[], opening: Opening): BacklogItem[] =>
  items.filter((item) => !item.user && isSameText(item.text, opening?.task));

/** The work that a dispute takes up: the item whose text is its task or, if several have it, those with its body too. */
function itemsFor(opened: BacklogItem[], opening: Opening): BacklogItem[] {
  const work = namedBy(opened, opening).filter(isWork);
  return work.length > 1 ? work.filter(hasBody(opening?.body)) : work;
}

const isAmong = (others: BacklogItem[]) => (item: BacklogItem) => others.some(hasBody(item.body));

/** Whether a dispute took up an item of a later backlog that has its task's text. One that has been reworded since is new work. */
export const tookUp = (item: BacklogItem, opening: Opening, opened: BacklogItem[]): boolean =>
  hasBody(opening?.body)(item) || isAmong(itemsFor(opened, opening))(item);

/** What is left to tick of that work, in a backlog that turns may have edited since it was `opened`. */
export function untickedFor(items: BacklogItem[], opening: Opening, opened: BacklogItem[]): BacklogItem[] {
  const [before, now] = [namedBy(opened, opening), namedBy(items, opening)];
  const taken = itemsFor(opened, opening);
  const kept = now.filter(isAmong(taken));
  if (kept.length) return kept.filter(isWork);
  // A turn may have reworded it. That is certain only if one item is new, and no other has gone.
  const added = now.filter((item) => !isAmong(before)(item));
  const others = before.filter((item) => isWork(item) && !taken.includes(item));
  const isCertain = added.length === 1 && (taken.length ? others.every(isAmong(now)) : others.length === 0);
  return isCertain ? added.filter(isWork) : [];
}
