/** Dies as by SIGKILL where DISPUT_KILL_AT says `name`, or `name:3` for the third time. So a crash can be repeated. */
export function killPoint(name: string): void {
  const [wanted, time = '1'] = process.env.DISPUT_KILL_AT?.split(':') ?? [];
  if (wanted === name && ++passed === Number(time)) process.kill(process.pid, 'SIGKILL');
}

let passed = 0;
