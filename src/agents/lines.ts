import { orNothing } from '../base/errors.js';
import type { FenceResult } from '../fence/types.js';
import type { Adapter, AgentEvent, Attempt, Emit, Invocation, Launch } from './adapter.js';
import { followUp, preparePrompt } from './prompt.js';
import { output } from './shared.js';
import { takeIncrease } from './usage.js';

/** A CLI that takes its prompt at the start, and prints what it does line by line. */
export interface LineCli extends Omit<Adapter, 'run'> {
  /** The newest version that `test/agents` runs. */
  tested?: string;
  /** Globs of the project's files from which it takes settings or orders, whatever its options say. */
  loads?: string[];
  /** Whether it replaces `@path` in a prompt with that file. */
  inlinesFiles?: boolean;
  /** Whether the usage that it tells of a resumed conversation is that of all its starts. */
  tellsTotal?: boolean;
  /** A sentence for the brief. */
  advise?(attempt: Attempt): string;
  /** The arguments and variables that it gets also when it speaks ACP. */
  configure?(attempt: Attempt): Invocation;
  /** It resumes `attempt.conversation`, if that has an id. */
  launch(attempt: Attempt): Invocation;
  /** Reads one line of the CLI's output. */
  read(line: string, stream: 'stdout' | 'stderr'): AgentEvent[];
  /** For a CLI that tells of an obstacle or its usage by its exit code, or in a file that it leaves in `scratch`. */
  exited?(code: number, attempt: Attempt): AgentEvent[];
}

async function play(cli: LineCli, launch: Launch, emit: Emit): Promise<FenceResult> {
  const { conversation, prompt, signal } = launch;
  const isResumed = conversation.id !== undefined;
  let [id, hasAnswered, isBarred] = [conversation.id, false, false];
  function hear(event: AgentEvent): void {
    hasAnswered ||= event.kind === 'answered' || event.kind === 'action';
    isBarred ||= event.kind === 'login' || event.kind === 'limit' || event.kind === 'outage';
    conversation.spent ??= {};
    if (event.kind === 'conversation') id = event.text;
    else if (event.kind === 'error' && isResumed && !hasAnswered) output(event.detail).forEach(emit);
    else if (event.kind === 'usage' && cli.tellsTotal) emit({ ...event, ...takeIncrease(event, conversation.spent) });
    else emit(event);
  }

  const attempt = { ...launch, prompt: isResumed ? followUp(prompt, conversation.prompt) : prompt };
  const onLine = (line: string, stream: 'stdout' | 'stderr') => cli.read(line, stream).forEach(hear);
  const result = await launch.start({ ...cli.launch(attempt), signal, onLine });
  if (result.code !== null) cli.exited?.(result.code, attempt).forEach(hear);
  // Until the model has answered, the CLI may not have saved the brief.
  if (hasAnswered) Object.assign(conversation, { id, prompt: conversation.prompt ?? prompt });
  else if (!isResumed) conversation.spent = undefined;
  if (!isResumed || hasAnswered || isBarred || result.aborted) return result;
  emit({ kind: 'output', text: 'the conversation could not be resumed, so a new one begins' });
  Object.assign(conversation, { id: undefined, prompt: undefined, spent: undefined });
  return play(cli, launch, emit);
}

export const lineAdapter = (cli: LineCli): Adapter & LineCli => ({
  ...cli,
  run: (launch, emit) => play(cli, { ...launch, prompt: preparePrompt(launch, cli) }, emit),
});

function isSound(event: AgentEvent): boolean {
  if (event.kind === 'answered' || event.kind === 'finished') return true;
  if (event.kind !== 'usage') return typeof ('text' in event ? event.text : event.detail) === 'string';
  return [event.inputTokens, event.outputTokens, event.usd].every((amount = 0) => Number.isFinite(amount));
}

/** Reads a CLI that prints one JSON object a line on stdout. Any other line is plain output. */
export function jsonLines<Line>(read: (line: Line) => AgentEvent[]): LineCli['read'] {
  return (text, stream) => {
    // A line that was cut, or whose shape another version of the CLI changed, must not end the run.
    const events = stream === 'stdout' && text.startsWith('{') ? orNothing(() => read(JSON.parse(text))) : undefined;
    return events?.every(isSound) ? events : output(text);
  };
}
