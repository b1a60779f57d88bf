import spawn from 'cross-spawn';
import { ADAPTERS, adapterFor } from '../../agents/index.js';
import { CONFIG } from '../../base/paths.js';
import { DEFAULT_PATH, programFinder } from '../../fence/program.js';
import type { Repo } from '../../git/repo.js';
import { playsByHand } from '../../protocol/roles.js';
import { listPlayers } from '../../runner/attempts/fallbacks.js';
import { listCaveats } from '../../runner/attempts/players.js';
import type { Config, Participant } from '../../schema/types.js';
import { type Finding, fault, ok, remark } from './finding.js';

const PATIENCE_SECONDS = 20;

function versionOf({ root }: Repo, program: string): { version?: string; trouble?: string } {
  const { status, error, stdout, stderr } = spawn.sync(program, ['--version'], {
    cwd: root,
    encoding: 'utf8',
    timeout: PATIENCE_SECONDS * 1000,
    killSignal: 'SIGKILL',
  });
  const firstLine = (text: string) => text.trim().split('\n')[0];
  if (status === 0) return { version: firstLine(stdout) || firstLine(stderr) };
  return { trouble: error?.message ?? (firstLine(stderr) || `exit code ${status}`) };
}

/** Every known CLI that is installed or that a participant needs, and each participant's own command. */
export function* examineAgents(repo: Repo, participants: Participant[], config?: Config): Iterable<Finding> {
  const lineups = participants.filter((each) => !playsByHand(each)).map((each) => listPlayers({}, each));
  const installed = programFinder(repo.root, process.env.PATH ?? DEFAULT_PATH);
  // A program that is missing stops no run while another can play in its place.
  const canPlay = (lineup: Participant[]) =>
    lineup.length > 1 && lineup.some((each) => installed(adapterFor(each).program));
  const levelFor = (users: Participant[][]) => (users.every(canPlay) ? remark : fault);
  for (const [id, { program, install, tested = '' }] of Object.entries(ADAPTERS)) {
    const users = lineups.filter((lineup) => lineup.some(({ agent }) => agent === id));
    const players = users.map(([first]) => (first?.agent === id ? first.name : `${first?.name}'s fallback`));
    const level = levelFor(users);
    const title = players.length > 0 ? `${id}, for ${players.join(' and ')}` : id;
    if (installed(program)) {
      const { version, trouble } = versionOf(repo, program);
      const found = version?.match(/\d+(\.\d+)+/)?.[0] ?? '';
      if (trouble) yield level(`${title}: \`${program} --version\` failed: ${trouble}`, `install it again: ${install}`);
      else if (found.localeCompare(tested, 'en', { numeric: true }) <= 0) yield ok(`${title}: ${version}`);
      else yield remark(`${title}: ${version} is newer than ${tested}, the newest that disput was tested with`);
    } else if (players.length > 0) yield level(`${title}: \`${program}\` is not on PATH`, `install it: ${install}`);
  }
  for (const lineup of lineups) {
    for (const player of lineup) {
      if (config) yield* [...listCaveats(player, config)].map((caveat) => remark(caveat));
      if (player.agent) continue;
      const { program } = adapterFor(player);
      const runs = `${player.name}${player === lineup[0] ? '' : "'s fallback"} runs \`${program}\``;
      yield installed(program)
        ? ok(runs)
        : levelFor([lineup])(`${runs}, which is not found`, `install it, or mend the command in ${CONFIG}`);
    }
  }
}
