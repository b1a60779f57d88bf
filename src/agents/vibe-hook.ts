// Without `--auto-approve`, Vibe asks before a here-document, and before `git diff` in a repository whose config has an
// include; nobody answers. With it, Vibe skips its deny lists but still runs the hooks of each `--add-dir`.

import path from 'node:path';
import { parse } from 'smol-toml';
import { readText } from '../base/files.js';
import { orNothing, shellQuote } from '../base/messages.js';
import { variablePattern } from '../fence/env.js';
import type { Attempt } from './adapter.js';
import { denied, findCommand, inHome, scratchFile, writeProfileCleaner } from './shared.js';

export const vibeHome = (env: NodeJS.ProcessEnv): string => env.VIBE_HOME ?? inHome(env, '.vibe');

interface VibeConfig {
  active_model?: string;
  tools?: Record<string, { permission?: string; allowlist?: string[]; denylist?: string[] }>;
}

/** The person's config, and for a writer the project's too. */
export function readVibeConfigs({ env, root, role }: Attempt): VibeConfig[] {
  const folders = [vibeHome(env), ...(role.approves ? [] : [path.join(root, '.vibe')])];
  // Vibe says itself what is wrong with one.
  return folders.flatMap(
    (folder) => orNothing(() => parse(readText(path.join(folder, 'config.toml'))) as VibeConfig) ?? [],
  );
}

/** What those configs refuse. For the shell a list has the starts of commands, and for another tool globs of paths. */
function listRules(attempt: Attempt) {
  const own = readVibeConfigs(attempt).flatMap(({ tools = {} }) => Object.entries(tools));
  return [['bash', { denylist: denied(attempt) }] as (typeof own)[number], ...own].map(([tool, rule]) => {
    const read = (list: string[] = []) => list.map((each) => (tool === 'bash' ? each : variablePattern(each).source));
    return { tool, deny: read(rule.denylist), only: rule.permission === 'never' ? read(rule.allowlist) : undefined };
  });
}

/**
 * A command that no rule refuses runs with the profile's secrets unset, the fence first on PATH again, and for 300 s in
 * place of 120: Vibe refuses more. A shorter limit that the model asks for stays. Vibe 3.2 gives that limit as
 * `timeout`, and refuses a result that has both names.
 */
const hookScript = (attempt: Attempt) => `
const { tool_name, cwd, tool_input: { timeout, ...input } } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const name = tool_name.replace('file_system.', '').replace('search_replace', 'edit');
const isShell = name === 'bash' || name === 'process.start';
const subject = require('node:path').resolve(cwd, String(input.file_path ?? input.path));
const find = (list) => isShell ? (${findCommand})(input.command, list) : list.some((each) => RegExp(each).test(subject)) && subject;
const found = ${JSON.stringify(listRules(attempt))}
  .filter(({ tool }) => tool === (isShell ? 'bash' : name))
  .map(({ deny, only }) => find(deny) || (only && !find(only) && name))
  .find(Boolean);
const shims = "PATH='" + process.env.PATH.split(':')[0].replaceAll("'", "'\\\\''") + "':$PATH; ";
const command = ${JSON.stringify(`. ${shellQuote(writeProfileCleaner(attempt))}; `)} + shims + input.command;
const asked = input.timeout_seconds ?? timeout;
const tool_input = { ...input, command, ...(name === 'bash' && { timeout_seconds: asked && asked < 120 ? asked : 300 }) };
if (found) console.log(JSON.stringify({ decision: 'deny', reason: found + ' is denied' }));
else if (isShell) console.log(JSON.stringify({ hook_specific_output: { tool_input } }));
`;

export function writeVibeHook(attempt: Attempt): void {
  const script = scratchFile(attempt, 'hook.cjs', hookScript(attempt));
  const command = JSON.stringify([process.execPath, script].map(shellQuote).join(' '));
  scratchFile(attempt, '.vibe/hooks.toml', `[[hooks]]\nname = "disput"\ntype = "pre_tool"\ncommand = ${command}\n`);
}
