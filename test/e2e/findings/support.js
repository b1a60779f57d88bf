import { stringify } from 'yaml';
import { project } from '../review/support.js';

/** Shell that writes the turn's draft. */
export const drafts = (fields) => `cat > "$DISPUT_TURN_FILE" <<'END'\n---\n${stringify(fields)}---\n\nRead.\nEND\n`;
export const APPROVES = drafts({ verdict: 'approve' });
export const objects = (...objections) =>
  drafts({
    verdict: 'object',
    objections: objections.map((each, index) => ({
      id: `O${index + 1}`,
      severity: 'blocking',
      title: 'Fault',
      ...each,
    })),
  });

/** Shell that writes a file beside the proofs. */
export const addsProof = (name, text) => `mkdir -p "$DISPUT_PROOFS" && echo '${text}' > "$DISPUT_PROOFS/${name}"\n`;

/** Work under review. Each start of an approver adds a line to ~/calls, and has its brief in $brief. */
export function reviewed(script, names = ['critic'], more = {}, config = {}) {
  const place = project();
  const participants = names.map((name) => ({
    name,
    role: 'reviewer',
    command: ['sh', '-c', '. ~/player.sh'],
    ...more,
  }));
  const roles = { reviewer: { approves: true } };
  place.write({ '../.config/disput/config.yaml': stringify({ version: 1, participants, roles, ...config }) });
  place.plays = (shell) =>
    place.write({
      '../player.sh': `brief=$(cat); echo $DISPUT_PARTICIPANT >> ~/calls\nhas() { printf %s "$brief" | grep -q "$1"; }\n${shell}`,
    });
  place.plays(script);
  place.review = (code, options = '') => JSON.parse(place.exits(code, `disput review --json ${options}`).stdout);
  place.starts = () => place.read('../calls').trim().split('\n').length;
  return place;
}
