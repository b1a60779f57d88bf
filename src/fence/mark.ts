import { newLimit } from './platform/linux-mark.js';
import type { Mark } from './types.js';

/** A fenced process hands down this variable, with the id of each fence around it. Each platform adds a second mark. */
export const MARK_VARIABLE = 'DISPUT_FENCE';

/** A mark must be unique but need not be secret, and node:crypto takes milliseconds to load. */
const below = (bound: number) => Math.floor(Math.random() * bound);

export const newMark = (): Mark => ({
  id: Array.from({ length: 16 }, () => below(16).toString(16)).join(''),
  limit: newLimit(below),
});

/** Whether an environment is of this fence, of one within it, or of neither. */
export function depthIn(environment: string, { id }: Mark): 'own' | 'within' | undefined {
  const match = new RegExp(`(?:^|[\\0 ])${MARK_VARIABLE}=[0-9a-f:]*:${id}(:)?`).exec(environment);
  return match ? (match[1] ? 'within' : 'own') : undefined;
}
