const AMOUNTS = ['inputTokens', 'outputTokens', 'usd'] as const;
export type Amounts = Partial<Record<(typeof AMOUNTS)[number], number>>;

function addTo(total: Amounts, more: Amounts = {}): void {
  for (const key of AMOUNTS) {
    const amount = more[key];
    if (typeof amount === 'number' && amount >= 0) total[key] = (total[key] ?? 0) + amount;
  }
}

/** What a conversation's total adds to what it had `spent`, which is brought up to date. */
export function takeIncrease(total: Amounts, spent: Amounts): Amounts {
  const told = AMOUNTS.filter((key) => total[key] !== undefined);
  const increase = Object.fromEntries(told.map((key) => [key, Math.max(0, Number(total[key]) - (spent[key] ?? 0))]));
  addTo(spent, increase);
  return increase;
}

/** What the agents' CLIs have told of their spending. An absent amount is unknown. */
export class Usage {
  /** Who really played, which after a fallback or a swap is not the config's choice. */
  agent?: string;
  /** Which of its kind: the program of a `command` or `acp`, and a fallback's number. */
  player?: string;
  model?: string;
  inputTokens?: number;
  outputTokens?: number;
  usd?: number;
  /** What other players spent on the turn before this one took over. The amounts above leave it out. */
  earlier?: Amounts;
  /** Whether some attempt told no cost. */
  incomplete = false;

  add(more: Amounts & Partial<Pick<Usage, 'earlier' | 'incomplete'>>): void {
    addTo(this, more);
    addTo(this, more.earlier);
    this.incomplete ||= Boolean(more.incomplete);
  }

  /** Adds an attempt to the usage of a turn, which then tells of that attempt's player. */
  addAttempt(attempt: Usage): void {
    const { agent, player, model } = attempt;
    if ((agent !== this.agent || player !== this.player) && AMOUNTS.some((key) => this[key] !== undefined)) {
      this.earlier ??= {};
      addTo(this.earlier, this);
      for (const key of AMOUNTS) this[key] = undefined;
    }
    Object.assign(this, { agent, player, model });
    this.add(attempt);
  }
}
