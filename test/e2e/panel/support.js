import fs from 'node:fs';
import { stringify } from 'yaml';
import { Repo } from '../../support/repo.js';

/** Shell that writes a draft with these fields. The runner fills in the rest. */
export const draft = (fields = {}, body = 'The body.') =>
  `cat > "$DISPUT_TURN_FILE" <<'END'\n---\n${stringify({ next: 'coder', ...fields })}---\n${body}\nEND\n`;

export const APPROVES = draft({ verdict: 'approve' });
export const closes = (id) => draft({ verdict: 'approve', rulings: [{ id, ruling: 'closed' }] });
export const writes = (text, fields) => `echo ${text} > src/a.txt\n${draft(fields, 'It works, trust me.')}`;

/** Shell that raises O1, with `script` as its proof. */
export const objects = (title, script, body) =>
  `mkdir -p "\${DISPUT_TURN_FILE%/*}/proofs"
cat > "\${DISPUT_TURN_FILE%/*}/proofs/o1.sh" <<'END'\n${script}\nEND
${draft({ verdict: 'object', objections: [{ id: 'O1', severity: 'blocking', title, where: 'src/a.txt:1', detail: `Why: ${title}`, proof: 'proofs/o1.sh' }] }, body)}`;

/** Shell that waits until each of these participants has started. */
export const meets = (...names) => names.map((name) => `until [ -e ~/starts.${name} ]; do sleep 0.05; done\n`).join('');

/** By participant, the shell of each of its starts. The prompts are kept as `../prompt.NAME.N`. */
export function cast(repo, scripts) {
  const arms = Object.entries(scripts).flatMap(([name, starts]) =>
    starts.map((shell, index) => `${name}.${index + 1})\n${shell}\n;;`),
  );
  repo.write({
    [`${repo.home}/player.sh`]: `echo "$PWD" >> ~/starts.$DISPUT_PARTICIPANT
start=$DISPUT_PARTICIPANT.$(grep -c . ~/starts.$DISPUT_PARTICIPANT)
cat > ~/prompt.$start
case $start in\n${arms.join('\n')}\nesac\n`,
  });
}

export const panel = (config, options) =>
  new Repo({ players: ['coder', 'critic', 'sentry'], open: false, config: { order: 'panel', ...config }, ...options });

/** A panel of one approver. */
export const pair = (config, options) => panel(config, { players: ['coder', 'critic'], ...options });

/** The lines of a file in HOME. */
export const linesOf = (repo, name) =>
  repo.has(`${repo.home}/${name}`) ? repo.read(`${repo.home}/${name}`).trim().split('\n') : [];
export const starts = (repo) => ['coder', 'critic', 'sentry'].map((name) => linesOf(repo, `starts.${name}`).length);

/** The locks of the seats that no run has released. The seats themselves last. */
export function seatsLeft({ home }) {
  const list = (folder) => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);
  const pools = `${home}/.cache/disput/seats`;
  return list(pools).flatMap((pool) => list(`${pools}/${pool}/.locks`));
}

export const logOf = (repo) => JSON.parse(repo.ok('disput log --json'));
