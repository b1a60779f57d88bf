// One prompt in one session of the Agent Client Protocol, from the client's side.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type * as Acp from '@agentclientprotocol/sdk';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { startAwakeTimer } from '../base/async.js';
import { BACKLOG, inDispute, isCode } from '../base/paths.js';
import { isWithin } from '../fence/sandbox.js';
import { matcher } from '../protocol/globs.js';
import { type AgentEvent, type Attempt, type Conversation, type Emit, type Launch, takeIncrease } from './adapter.js';
import { action, output, sum } from './events.js';
import { followUp, gitInSeat } from './prompt.js';
import { denied, findCommand } from './shared.js';

type Bounds = Pick<Attempt, 'role' | 'guardrails' | 'root' | 'scratch'>;

/** HOME, and with it the person's work tree, may itself lie in the temporary folder. */
const isScratch = (file: string, scratch: string) =>
  isWithin(scratch, file) ||
  ([os.tmpdir(), '/tmp'].some((tmp) => isWithin(tmp, file)) && !isWithin(os.homedir(), file));

function refuseWrite(file: string, { role, guardrails, root, scratch }: Bounds): string | undefined {
  const name = path.relative(root, path.resolve(root, file));
  if (/^\.\.(\/|$)/.test(name))
    return isScratch(path.resolve(root, file), scratch)
      ? undefined
      : `${file} is outside the work tree and the temporary folder`;
  if (/^\.git(\/|$)/i.test(name)) return `${name} is git's own`;
  if (!isCode(name)) return name === BACKLOG || inDispute(name) ? undefined : `${name} is the user's to change`;
  if (matcher(guardrails.protected_paths)(name)) return `${name} is protected`;
  // An approver may write a new test, for an objection's `test`.
  const isNew = () =>
    !fs.existsSync(path.join(root, name)) || !gitInSeat(root, ['ls-files', '--', `:(literal)${name}`]);
  return matcher(role.writes ?? [])(name) || (role.approves && isNew())
    ? undefined
    : `${name} is outside what this role writes`;
}

/** An agent may give a command as text, as words, or only in the call's title. */
function listCommands({ rawInput, title }: ToolCallUpdate): string[] {
  const { command, cmd } = Object(rawInput);
  const given = command ?? cmd ?? title?.replace(/^`|`$/g, '') ?? '';
  return Array.isArray(given) ? [given.join(' '), String(given.at(-1))] : [String(given)];
}

function listFiles({ locations, content, rawInput }: ToolCallUpdate): string[] {
  const input = Object(rawInput);
  return [
    ...(locations ?? []).map((location) => location.path),
    ...(content ?? []).map((part) => part.type === 'diff' && part.path),
    ...[input.file_path, input.filePath, input.path],
  ].filter((file) => typeof file === 'string');
}

/** Why a tool call may not run, if it may not. The fence and the hooks hold whatever this lets through. */
export function refuseCall(call: ToolCallUpdate, bounds: Bounds, denied: string[]): string | undefined {
  if (call.kind === 'edit' || call.kind === 'delete' || call.kind === 'move')
    return listFiles(call)
      .map((file) => refuseWrite(file, bounds))
      .find(Boolean);
  if (call.kind !== 'execute' && !Object(call.rawInput).command) return undefined;
  const found = listCommands(call)
    .map((line) => findCommand(line, denied))
    .find(Boolean);
  return found && `${found} is denied`;
}

/** What agents send beyond the protocol's stable part. */
interface Unstable {
  models?: { currentModelId?: string };
  usage?: Record<string, number>;
  _meta?: { quota?: { token_count?: Record<string, number> } };
}

const readContent = ({ content }: Pick<Acp.ToolCallUpdate, 'content'>): AgentEvent[] =>
  (content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? output(String(part.content.text)) : [],
  );

function readUsage({ usage, _meta }: Unstable): AgentEvent[] {
  const counted = _meta?.quota?.token_count;
  if (!usage)
    return counted ? [{ kind: 'usage', inputTokens: counted.input_tokens, outputTokens: counted.output_tokens }] : [];
  const inputTokens = sum(usage.inputTokens, usage.cachedReadTokens, usage.cachedWriteTokens);
  return [{ kind: 'usage', inputTokens, outputTokens: sum(usage.outputTokens, usage.thoughtTokens) }];
}

/** How long it may take to open a session, in which it may start servers of its own, and then to choose a model. */
const OPENING_SECONDS = 120;
const CHOOSING_SECONDS = 30;

/** Some agents ignore a request that they do not know, which would use up the whole turn's time in silence. */
function within<T>(seconds: number, complaint: string, answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = startAwakeTimer(seconds, () => reject(new Error(complaint)));
    answer.then(resolve, reject).finally(cancel);
  });
}

export class AcpSession {
  private readonly calls = new Map<string, Acp.ToolCallUpdate>();
  private readonly denied: string[];
  private words = '';
  private readonly conversation: Conversation;
  private canLoad = false;
  /** Set once the session is open. Before that, a session that is loaded replays its history. */
  private sessionId?: string;

  constructor(
    private readonly launch: Launch,
    private readonly emit: Emit,
  ) {
    this.denied = denied(launch);
    this.conversation = launch.conversation;
  }

  /** The model's words come in chunks, and are told as lines. */
  flush(): void {
    output(this.words.trimEnd()).forEach(this.emit);
    this.words = '';
  }

  /** A later message about a call has only the fields that changed. */
  private remember(update: Acp.ToolCallUpdate): Acp.ToolCallUpdate {
    const changed = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = { ...this.calls.get(update.toolCallId), ...Object.fromEntries(changed) } as Acp.ToolCallUpdate;
    if (call.status === 'completed' || call.status === 'failed') this.calls.delete(call.toolCallId);
    else this.calls.set(call.toolCallId, call);
    return call;
  }

  read(update: Acp.SessionUpdate): void {
    if (this.conversation.id && !this.sessionId) return;
    if (update.sessionUpdate === 'agent_message_chunk' || update.sessionUpdate === 'agent_thought_chunk')
      this.emit({ kind: 'answered' });
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      this.words += update.content.text;
      if (this.words.endsWith('\n') || this.words.length > 4000) this.flush();
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.flush();
      const { title, rawInput, status } = this.remember(update);
      const isOver = status === 'completed' || status === 'failed';
      if (typeof title === 'string' && (!isOver || update.sessionUpdate === 'tool_call'))
        this.emit(Object(rawInput).command ? action('shell', Object(rawInput)) : action(title));
      if (isOver) readContent(update).forEach(this.emit);
    } else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      // It is the session's total so far.
      this.conversation.spent ??= {};
      this.emit({ kind: 'usage', ...takeIncrease({ usd: update.cost.amount }, this.conversation.spent) });
    }
  }

  /** Never "always": the agent would save that in the user's settings, and ask no more. */
  permit({ toolCall, options }: Acp.RequestPermissionRequest): Acp.RequestPermissionResponse {
    const refusal = refuseCall(this.remember(toolCall), this.launch, this.denied);
    if (refusal) this.emit({ kind: 'output', text: `disput refused a permission: ${refusal}` });
    const option = options.find(({ kind }) => kind === (refusal ? 'reject_once' : 'allow_once'));
    if (!option || this.launch.signal.aborted) return { outcome: { outcome: 'cancelled' } };
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  }

  async greet(agent: Acp.ClientContext, protocolVersion: number): Promise<void> {
    // With no files and no terminal on offer, the agent uses its own, inside the fence.
    const answer = await agent.request('initialize', { protocolVersion, clientCapabilities: {} });
    if (answer.protocolVersion !== protocolVersion)
      throw new Error(`it speaks version ${answer.protocolVersion} of ACP, and disput speaks ${protocolVersion}`);
    this.canLoad = answer.agentCapabilities?.loadSession === true;
    // Gemini CLI's shell tool blanks core.hooksPath, so a commit of its own would meet no hook.
    if (answer.agentInfo?.name === 'gemini-cli') this.denied.push('git commit');
  }

  /** Loads the session of an earlier start if it can, and else opens a new one. */
  private async open(agent: Acp.ClientContext): Promise<Acp.NewSessionResponse> {
    const place = { cwd: this.launch.root, mcpServers: [] };
    const { id: sessionId } = this.conversation;
    if (sessionId && this.canLoad) {
      const loaded = await agent.request('session/load', { ...place, sessionId }).catch(() => false as const);
      if (loaded !== false) return { ...loaded, sessionId };
    }
    Object.assign(this.conversation, { id: undefined, prompt: undefined, spent: undefined });
    return agent.request('session/new', place);
  }

  async play(agent: Acp.ClientContext): Promise<void> {
    const { prompt, participant, seconds } = this.launch;
    const session = await within(OPENING_SECONDS, 'it did not answer session/new', this.open(agent));
    const { sessionId } = session;
    this.sessionId = sessionId;
    const choice = session.configOptions?.find(({ category }) => category === 'model');
    const { model, effort } = participant;
    if (model) {
      const choosing: Promise<unknown> = choice
        ? agent.request('session/set_config_option', { sessionId, configId: choice.id, value: model })
        : agent.request('session/set_model', { sessionId, modelId: model });
      const complaint = `it did not answer the request to use the model ${model}: remove \`model\`, and choose it in the program's own settings`;
      await within(Math.min(CHOOSING_SECONDS, seconds / 2), complaint, choosing);
    }
    const playing = model ?? choice?.currentValue ?? (session as Unstable).models?.currentModelId;
    if (typeof playing === 'string') this.emit({ kind: 'model', text: playing });
    const thinking = session.configOptions?.find(({ category }) => category === 'thought_level');
    if (effort && thinking) {
      const setting = agent.request('session/set_config_option', { sessionId, configId: thinking.id, value: effort });
      await within(CHOOSING_SECONDS, `it did not answer the request for ${effort} effort`, setting);
    }

    // A session that fails is not loaded again.
    const { id, prompt: first = prompt } = this.conversation;
    this.conversation.id = undefined;
    const text = id ? followUp(prompt, first) : prompt;
    const answer = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    Object.assign(this.conversation, { id: sessionId, prompt: first });
    readUsage(answer as Unstable).forEach(this.emit);
    if (answer.stopReason !== 'end_turn') throw new Error(`it stopped early (${answer.stopReason})`);
    this.emit({ kind: 'finished' });
  }

  async cancel(agent: Acp.ClientContext): Promise<void> {
    if (this.sessionId) await agent.notify('session/cancel', { sessionId: this.sessionId });
  }
}
