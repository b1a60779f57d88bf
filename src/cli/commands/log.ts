import { Option } from 'commander';
import { Failure, formatFailure, shellQuote } from '../../base/messages.js';
import { currentBranch } from '../../git/refs.js';
import { findCommit, openRepo, type Repo } from '../../git/repo.js';
import { findKeptReview, type KeptDispute, readCatalog } from '../../record/catalog.js';
import { command, note, print, printJson } from '../command.js';
import { findDispute, listDisputes, listText, noDispute, warnOfMissing } from '../log/find.js';
import { markdownOf } from '../log/markdown.js';
import { diffsOf, readReport } from '../log/report.js';
import { terminalOf } from '../log/terminal.js';
import { branchOption, type Naming, nameReview, prOption } from '../review/names.js';

type Options = Partial<Record<'list' | 'json' | 'markdown' | 'html', true>> & Naming;

async function list({ json }: Options): Promise<void> {
  const repo = openRepo(undefined, { allowBare: true });
  const head = await findCommit(repo, 'HEAD');
  const branch = currentBranch(repo) ?? 'HEAD';
  const catalog = head ? await readCatalog(repo, head, [branch]) : { disputes: [], missing: [] };
  const disputes = await listDisputes(repo, catalog.disputes);
  warnOfMissing(repo, catalog.missing);
  if (json) printJson(disputes);
  else if (disputes.length) print(listText(disputes));
  else if (catalog.missing.length === 0) note(formatFailure(noDispute()));
}

/** The review that `review --branch` or `--pr` began, else a local branch's own. */
async function findNamedReview(repo: Repo, naming: Naming): Promise<KeptDispute> {
  const { branch, pr } = naming;
  const kept =
    (await findKeptReview(repo, nameReview(repo, naming))) ?? (branch && (await findKeptReview(repo, branch)));
  if (kept) return kept;
  const option = `${branch ? '--branch' : '--pr'} ${shellQuote(branch ?? pr ?? '')}`;
  throw new Failure(`${branch ?? pr} has no review in this clone`, `start one: disput review ${option}`);
}

async function show(wanted: string | undefined, options: Options): Promise<void> {
  const { json, markdown, html, branch, pr } = options;
  const repo = openRepo(undefined, { allowBare: true });
  const head = await findCommit(repo, 'HEAD');
  if (!head) throw noDispute();
  const kept = await ((branch ?? pr) === undefined ? findDispute(repo, head, wanted) : findNamedReview(repo, options));
  const [report, turnCommits] = await readReport(repo, kept);
  if (json) return printJson(report);
  if (markdown) return print(markdownOf(report));
  // Loaded here, so that no other command pays for the Markdown parser.
  if (html)
    return print((await import('../log/page/index.js')).pageOf(report, await diffsOf(repo, report, turnCommits)));
  // `print` would take the colours out.
  process.stdout.write(`${terminalOf(report)}\n`);
}

export const logCommand = command(
  'log',
  'show a dispute: its turns, and each objection from raised to closed',
  'disput log',
  'disput log --list',
  'disput log rounding --html > dispute.html',
)
  .argument('[dispute]', "its folder's name, or a part of it (default: the open dispute, else the latest)")
  .option('--list', 'list the disputes of this branch, with its review and its landed records, the latest first')
  .addOption(branchOption("show the review of somebody else's branch").conflicts('list'))
  .addOption(prOption('show the review of a pull or merge request').conflicts('list'))
  .option('--json', 'print JSON')
  .addOption(new Option('--markdown', "print a pull request's description").conflicts(['list', 'json', 'html']))
  .addOption(new Option('--html', "print a self-contained page, with each turn's diff").conflicts(['list', 'json']))
  .action((wanted: string | undefined, options: Options) => {
    const option = (['list', 'branch', 'pr'] as const).find((name) => options[name] !== undefined);
    if (option && wanted !== undefined) throw new Failure(`--${option} takes no dispute`, 'give one or the other');
    return options.list ? list(options) : show(wanted, options);
  });
