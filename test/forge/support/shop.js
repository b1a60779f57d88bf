// A request with three faults, one of them objected to twice, and an approver that is scripted by the number of its turn.

import { draft } from '../../e2e/panel/support.js';
import { approversOnly } from '../../e2e/review/support.js';
import { Stage } from './stage.js';

export const PROOF = 'cat round.txt\ngrep -q "up and down" round.txt\n';

const OBJECTIONS = [
  { id: 'O1', severity: 'blocking', title: 'Rounds the wrong way', where: 'round.txt:1', proof: 'proofs/o1.sh' },
  { id: 'O2', severity: 'blocking', title: 'Too slow', where: 'round.txt:2', detail: 'Ask @eve.\n/close' },
  { id: 'O3', severity: 'minor', title: 'Not in the manual', where: 'README:1' },
  { id: 'O4', severity: 'minor', title: 'Not described', where: 'README:1', same: 'O3' },
];

export const OBJECTS = `mkdir -p "\${DISPUT_TURN_FILE%/*}/proofs"
printf '%s' '${PROOF}' > "\${DISPUT_TURN_FILE%/*}/proofs/o1.sh"
${draft({ verdict: 'object', objections: OBJECTIONS })}`;

export const rules = (verdict, rulings) =>
  draft({ verdict, rulings: Object.entries(rulings).map(([id, ruling]) => ({ id, ruling, note: `On ${id}` })) });

/** Each start of the approver leaves its brief in `~/briefs`. */
export async function openShop(Forge, turns) {
  const config = approversOnly(['critic'], {
    checks: ['test ! -e broken', 'test -z "$CODEX_API_KEY$GH_TOKEN$GITLAB_TOKEN"'],
    guardrails: { withhold_env: [], sandbox: { allow_write: ['~/briefs'] } },
  });
  const stage = await Stage.open(
    Forge,
    { '.disput/config.yaml': config, README: 'A shop\n' },
    { 'round.txt': 'none\nslow\n' },
  );
  const arms = Object.entries(turns).map(([turn, shell]) => `000${turn})\n${shell}\n;;\n`);
  stage.write({
    '../player.sh': `cat > "$(mktemp ~/briefs/$DISPUT_TURN.XXXX)"\ncase $DISPUT_TURN in\n${arms.join('')}esac\n`,
  });
  stage.ok('mkdir ~/briefs');
  stage.env.CODEX_API_KEY = 'dummy';
  return Object.assign(stage, { starts: () => stage.ok('ls ~/briefs').match(/^\d+/gm)?.map(Number) ?? [] });
}
