import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { BACKLOG, inDispute, isCode } from '../base/paths.js';
import { isWithin } from '../fence/sandbox/settings.js';
import { matcher } from '../protocol/globs.js';
import type { Attempt } from './adapter.js';
import { gitInSeat } from './approver.js';
import { findCommand } from './shared.js';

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
