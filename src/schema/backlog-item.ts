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
export const identityOf = ({ ticked, user, text, body }: BacklogItem): string =>
  [ticked, user, comparable(text), comparable(body)].join('\n');

const within = (item: BacklogItem, test: (outer: BacklogItem) => boolean): boolean =>
  item.parent !== undefined && (test(item.parent) || within(item.parent, test));

const isWork = (item: BacklogItem) => !item.ticked && !item.user && !within(item, (outer) => outer.user);

/** What a dispute can take up. An item nested in unticked work is part of that work. */
export const pendingWork = (items: BacklogItem[]): BacklogItem[] =>
  items.filter((item) => item.text && isWork(item) && !within(item, isWork));

export const pendingDecisions = (items: BacklogItem[]): BacklogItem[] =>
  items.filter((item) => item.user && !item.ticked);

/** The unticked work whose text is the task. */
export const untickedFor = (items: BacklogItem[], task: string): BacklogItem[] =>
  items.filter((item) => isWork(item) && comparable(item.text) === comparable(task));
