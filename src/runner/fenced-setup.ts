import { Failure } from '../base/errors.js';
import { indent } from '../base/text.js';
import type { Repo } from '../git/repo.js';
import { passes } from '../protocol/rules/trials.js';
import type { Config } from '../schema/types.js';
import { runTrial } from '../seat/trial.js';
import type { Controls } from './run.js';
import { during } from './run.js';
import { interruption } from './stop.js';

interface Site {
  place: Repo;
  /** The work tree that keeps the output. */
  home: Repo;
  /** Where it runs, as in "in a seat". */
  where: string;
  participant?: string;
}

/** Runs the config's `setup` on a writer's code, and so fenced like a check. */
export async function runFencedSetup(controls: Controls, config: Config, site: Site): Promise<void> {
  const { signal } = controls;
  const { place, home, where, participant } = site;
  const options = { signal, home, env: { DISPUT_PARTICIPANT: participant ?? 'checks' } };
  for (const command of config.setup) {
    const result = await during(controls, { doing: 'setup', command, participant }, () =>
      runTrial(place, config, { rule: 'checks', command }, options),
    );
    if (signal.aborted) throw interruption();
    if (passes(result)) continue;
    const fix = [
      indent(result.tail.trimEnd().slice(-2000), '| '),
      `its whole output is in ${result.outputFile}`,
      config.guardrails.sandbox && 'it runs in the sandbox, where it has only `allow_domains` and `allow_write`',
      'mend it, or `setup` in the config',
    ];
    throw new Failure(`the setup command \`${command}\` failed ${where}`, fix.filter(Boolean).join('\n').trim());
  }
}
