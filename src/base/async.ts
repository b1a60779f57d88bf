// Working through many items and tasks: groups, batches, limits, remembered results and timers.

/** Maps `items` in order, `size` at a time: enough to keep git busy, without all of them in memory together. */
export async function mapInBatches<T, R>(items: T[], size: number, map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += size)
    results.push(...(await Promise.all(items.slice(at, at + size).map(map))));
  return results;
}

/** The items by their keys, both in the order in which they first come. */
export function groupBy<T, K>(items: T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Gives a function that runs its tasks in the order in which they come, at most `width` at once. */
export function limitTo(width: number): <T>(task: () => Promise<T>) => Promise<T> {
  const waiting: (() => void)[] = [];
  let free = width;
  return async (task) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}

/** Remembers the latest `size` results by key. What git names by an id never changes, so none goes stale. */
export function memo<T>(size: number): (key: string, compute: () => Promise<T>) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (key, compute) => {
    const result = known.get(key) ?? compute();
    if (!known.delete(key)) result.catch(() => known.delete(key));
    known.set(key, result);
    if (known.size > size) known.delete(known.keys().next().value as string);
    return result;
  };
}

const TICK_MS = 250;
/** A longer gap between two ticks is taken for a suspension or a sleep, and counts as this much. */
const LONGEST_GAP_MS = 500;

/** Calls `ring` once this process has been awake for `seconds`. Gives the function that cancels it. */
export function startAwakeTimer(seconds: number, ring: () => void): () => void {
  let left = seconds * 1000;
  let last = performance.now();
  const timer = setInterval(() => {
    // One tick late, so that what happened during a suspension, a child's exit for one, is heard first.
    if (left <= 0) {
      clearInterval(timer);
      return ring();
    }
    const now = performance.now();
    left -= Math.min(now - last, LONGEST_GAP_MS);
    last = now;
  }, TICK_MS);
  return () => clearInterval(timer);
}
