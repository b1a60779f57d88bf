import { InvalidArgumentError, Option } from 'commander';
import { EFFORTS } from '../../protocol/weaker-config.js';

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function numberFromOne(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('it must be a number from 1.');
  return Number(value);
}

export const useOption = (): Option =>
  new Option(
    '--use <name=agent[:model]>',
    'have another agent play a participant, for this run (repeatable)',
  ).argParser(repeatable);

export const jobsOption = (): Option =>
  new Option('--jobs <n>', 'how many approvers of a round play at once').argParser(numberFromOne);

export const objectionIds = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.toUpperCase().split(','),
];

export const effortOption = (): Option =>
  new Option('--effort <level>', 'how hard every agent reasons, for this call').choices(EFFORTS);
