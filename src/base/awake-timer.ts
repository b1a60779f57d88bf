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
