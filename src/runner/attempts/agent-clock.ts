import type { AgentEvent, Obstacle } from '../../agents/adapter.js';
import { startAwakeTimer } from '../../base/awake-timer.js';
import { orNothing } from '../../base/errors.js';
import type { Limits } from '../../schema/types.js';

/** How long a CLI may linger after its turn is finished, to tell what it spent. */
const LINGER_SECONDS = 15;
const POLL_MS = 1000;

type Timer = 'turn' | 'committed' | 'stopped' | 'retrying';

/** How long a CLI is left to retry by itself, which keeps its conversation. */
export const secondsToRetry = ({ wait_seconds }: Limits): number => Math.min(Math.max(wait_seconds, 10), 60);

/** Ends an agent that is out of time, that lingers after its turn, or that has retried for too long. */
export class AgentClock {
  /** What the CLI is trying to get past by itself. */
  retrying?: Obstacle;
  /** The timer that ran out first. */
  rang?: Timer;
  private readonly timers = new Map<Timer, () => void>();
  private readonly polling: NodeJS.Timeout;

  constructor(
    private readonly limits: Limits,
    private readonly end: () => void,
    private readonly askIfCommitted?: () => boolean,
  ) {
    this.set('turn', true, limits.turn_seconds);
    this.polling = setInterval(() => this.set('committed', this.isCommitted(), LINGER_SECONDS), POLL_MS);
  }

  private isCommitted(): boolean {
    // The agent may have left the repository in any state, which is told when it has ended.
    return orNothing(() => this.askIfCommitted?.()) ?? false;
  }

  /** A timer that is running already runs on. */
  private set(name: Timer, isOn: boolean, seconds: number): void {
    if (isOn === this.timers.has(name)) return;
    this.timers.get(name)?.();
    const ring = () => {
      this.rang ??= name;
      this.end();
    };
    if (isOn) this.timers.set(name, startAwakeTimer(seconds, ring));
    else this.timers.delete(name);
  }

  /** Whether the model has stopped for good, or the turn is committed. */
  isFinished(): boolean {
    return this.timers.has('stopped') || this.isCommitted();
  }

  hear(event: AgentEvent): void {
    if (event.kind === 'retrying') this.retrying = { kind: event.cause, detail: event.detail };
    if (['action', 'answered', 'finished', 'error'].includes(event.kind)) this.retrying = undefined;
    this.set('retrying', this.retrying !== undefined, secondsToRetry(this.limits));
    if (['action', 'answered', 'finished'].includes(event.kind))
      this.set('stopped', event.kind === 'finished', LINGER_SECONDS);
  }

  stop(): void {
    clearInterval(this.polling);
    for (const cancel of this.timers.values()) cancel();
  }
}
