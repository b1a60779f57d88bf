import { EXIT, Failure, listOf, Refusal, shortId } from '../../base/messages.js';
import { listSecrets } from '../../fence/secrets.js';
import { defaultPush, findPushRemote, planPush, pushOnTerminal, readPushArguments } from '../../git/push.js';
import { findHolders, listRefs, shortName } from '../../git/refs.js';
import { type Commit, findCommit, openRepo, type Repo, readCommit } from '../../git/repo.js';
import { actorOf, boundAsAgent } from '../../protocol/roles.js';
import { push } from '../../protocol/rules/rewrite.js';
import { condense, keepRecord } from '../../record/condense.js';
import { REFS } from '../../record/layout.js';
import { findWholeRecord, isCondensed, listLanded, recordRef } from '../../record/records.js';
import { judgeLine, replayBack } from '../../record/replay.js';
import { readCheckout, requireBranch } from '../../record/state.js';
import { command, warn } from '../command.js';

/** Few enough for any system's command line. */
const REFS_AT_ONCE = 1000;

/** Condenses a record anew, since its commit may have been amended or rebased. False if no commit that names it makes its change. */
async function prepareRecord(repo: Repo, dispute: string, namedBy: [Commit, ...Commit[]]): Promise<boolean> {
  const whole = (await findWholeRecord(repo, dispute)) as Commit;
  // One that is only condensed here came from another clone, which has sent it already.
  if (isCondensed(whole)) return true;
  const line = await replayBack(repo, whole, { review: true });
  for (const landed of judgeLine(line) === 'approved' ? namedBy : []) {
    const toSend = await condense(repo, line, landed, listSecrets);
    if (!toSend) continue;
    keepRecord(repo, dispute, whole.id, toSend);
    return true;
  }
  const [{ id }] = namedBy;
  if (findHolders(repo, id, ['refs/remotes']).length === 0) {
    warn(`the record ${dispute} is not sent: ${shortId(id)} names it, but is not the change that it approved
  unless a later record covers that commit, the gate needs a new one: disput review && disput land`);
  }
  return false;
}

/**
 * Sends the records that the history of `sources` names and the remote lacks. They go first, so that a gate on the
 * server or in CI finds them when the commits arrive. A plain `git push` may have sent a commit without its record.
 */
async function sendRecords(repo: Repo, sources: string[], to: string[]): Promise<void> {
  const tips = (await Promise.all(sources.map((source) => findCommit(repo, source)))).flatMap((tip) => tip?.id ?? []);
  const namedBy = new Map<string, [Commit, ...Commit[]]>();
  for (const { dispute, commit } of tips.length ? await listLanded(repo, tips) : []) {
    namedBy.set(dispute, [commit, ...(namedBy.get(dispute) ?? [])]);
  }
  const held = listRefs(repo, REFS.records);
  const records = [...namedBy].filter(([dispute]) => held.has(recordRef(dispute)));
  while (records.length) {
    const some = records.splice(0, REFS_AT_ONCE);
    const planned = planPush(repo, [...to, ...some.map(([dispute]) => recordRef(dispute))]);
    const lacking = new Set(planned.filter(({ state }) => state === 'new').map(({ source }) => source));
    const refs: string[] = [];
    for (const [dispute, commits] of some) {
      if (lacking.has(recordRef(dispute)) && (await prepareRecord(repo, dispute, commits)))
        refs.push(recordRef(dispute));
    }
    if (refs.length && !pushOnTerminal([...to, ...refs], [])) {
      throw new Failure('the records were not pushed, so nothing else was', 'see what git says above', EXIT.broken);
    }
  }
}

/** Reviews, whole records and rescued work hold every state of the code. */
async function assertNonePrivate(repo: Repo, sources: string[]): Promise<void> {
  const found: string[] = [];
  for (const ref of sources.filter((source) => source.startsWith(`${REFS.all}/`))) {
    if (!isCondensed(await readCommit(repo, ref))) found.push(ref);
  }
  if (found.length === 0) return;
  const fix = 'name only branches and tags: the records of their commits are sent with them';
  throw new Failure(`this push would publish earlier states of the work: ${listOf(found)}`, fix);
}

/** Gives the arguments for the push of everything else. */
async function pushOwnRefs(repo: Repo, given: string[], branch: string): Promise<string[]> {
  const { remote: named, dryRun, transport } = readPushArguments(given);
  const remote = named ?? (await findPushRemote(repo, branch));
  if (!remote) return given;
  // `--mirror` can leave nothing out, so its meaning is spelled out.
  const others = given.filter((word) => word !== '--mirror');
  const mirror = ['--force', '--prune', ...others, ...(named ? [] : [remote]), 'refs/*:refs/*', `^${REFS.all}/*`];
  const args = others.length < given.length ? mirror : given;
  const planned = planPush(repo, args).filter(({ source, state }) => source && state !== 'rejected');
  const sources = (updates: typeof planned) => updates.map(({ source }) => source);
  await assertNonePrivate(repo, sources(planned.filter(({ state }) => state !== 'same')));
  const to = [...transport, '--no-follow-tags', '--recurse-submodules=no', '--', remote];
  if (!dryRun) await sendRecords(repo, sources(planned), to);
  return args;
}

export const pushCommand = command(
  'push',
  "a person's `git push`, which may carry an open dispute, and sends the records of landed commits",
  'disput push',
  'disput push origin my-branch',
)
  .argument('[args...]', "git push's own; by default the branch goes to its remote, under the same name")
  .allowUnknownOption()
  .action(async (args: string[]) => {
    const repo = openRepo();
    const position = await readCheckout(repo);
    const byAgent = boundAsAgent(actorOf(process.env), !position.dispute, position.state.config?.value);
    const problems = push({ byAgent, shared: true, open: [] });
    if (problems.length) throw new Refusal(problems);
    const named = args.length ? args : await defaultPush(repo, shortName(requireBranch(position)));
    const hasOwnRefs = listRefs(repo, '--count=1', REFS.all).size > 0;
    const rest = hasOwnRefs ? await pushOwnRefs(repo, named, shortName(position.branch ?? 'HEAD')) : named;
    // By this setting pre-push lets an open dispute through.
    if (!pushOnTerminal(rest, ['disput.share=true'])) process.exitCode = EXIT.broken;
  });
