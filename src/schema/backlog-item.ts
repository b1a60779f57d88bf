import { oneLine } from './text.js';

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

const comparable = (text: string) => oneLine(text).normalize('NFC');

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

/** The items that a dispute takes up: that whose text is its task or, if several have it, those with its body too. */
export function itemsFor(items: BacklogItem[], opening: Opening): BacklogItem[] {
  const named = items.filter((item) => !item.user && isSameText(item.text, opening?.task));
  return named.length > 1 ? named.filter((item) => isSameText(item.body, opening?.body)) : named;
}

export const untickedFor = (items: BacklogItem[], opening: Opening): BacklogItem[] =>
  itemsFor(items, opening).filter(isWork);
