/** What the agents' CLIs have told of their spending. An absent amount is unknown. */
export class Usage {
  inputTokens?: number;
  outputTokens?: number;
  usd?: number;
  /** Whether some attempt told no cost. */
  incomplete = false;

  add(more: Partial<Pick<Usage, 'inputTokens' | 'outputTokens' | 'usd' | 'incomplete'>>): void {
    for (const key of ['inputTokens', 'outputTokens', 'usd'] as const) {
      const amount = more[key];
      if (typeof amount === 'number' && amount >= 0) this[key] = (this[key] ?? 0) + amount;
    }
    this.incomplete ||= Boolean(more.incomplete);
  }

  get cost(): string {
    if (this.usd === undefined) return 'unknown';
    return `$${this.usd.toFixed(this.usd > 0 && this.usd < 0.01 ? 4 : 2)}${this.incomplete ? ' + unknown' : ''}`;
  }

  toString(): string {
    const { inputTokens, outputTokens } = this;
    const told = inputTokens !== undefined || outputTokens !== undefined;
    return `tokens ${told ? `${inputTokens ?? '?'} in, ${outputTokens ?? '?'} out` : 'unknown'}; cost ${this.cost}`;
  }
}
