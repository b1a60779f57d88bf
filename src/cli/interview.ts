import { EXIT, Failure } from '../base/errors.js';
import { notClosed } from '../protocol/ledger.js';
import type { BranchState } from '../record/branch-state.js';
import type { Decision } from '../turns/decide.js';
import { questionOf, threadLines } from '../turns/question.js';
import { note } from './output.js';
import { withQuestions } from './review/ask.js';

const RULINGS = { c: 'closed', u: 'upheld', w: 'waived' } as const;

/** Shows the user what there is to decide, and asks. Objections that `ruled` names are shown only. */
export const interview = (branchState: BranchState, ruled: string[]): Promise<Pick<Decision, 'text' | 'rulings'>> =>
  withQuestions(async (askOrEnd) => {
    const ask = async (prompt: string): Promise<string> => {
      const reply = await askOrEnd(prompt);
      if (reply === undefined) throw new Failure('nothing was decided', undefined, EXIT.interrupted);
      return reply;
    };
    const question = questionOf(branchState);
    if (question)
      note(`${branchState.ledger.turns.at(-1)?.question ? 'The question' : 'The dispute stopped'}: ${question}`);
    const contested = notClosed(branchState.ledger);
    for (const objection of contested) note(`\n${threadLines(objection).join('\n')}`);
    const text = await ask('\nYour decision: ');
    if (!text) throw new Failure('nothing was decided', 'type a few words, or give them: disput decide "..."');
    const rulings: Decision['rulings'] = [];
    for (const { id } of contested.filter((objection) => !ruled.includes(objection.id))) {
      let reply: string;
      do reply = (await ask(`${id}: [c]lose, [u]phold, [w]aive, or Enter to leave it as it is: `)).toLowerCase();
      while (!/^(c(lose)?|u(phold)?|w(aive)?)?$/.test(reply));
      if (reply) rulings.push({ id, ruling: RULINGS[reply[0] as keyof typeof RULINGS] });
    }
    return { text, rulings };
  });
