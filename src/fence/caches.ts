import os from 'node:os';
import path from 'node:path';
import { DEFAULT_PATH, programFinder } from './program.js';

/**
 * Where the installed build tools keep their caches, without which even `go test` fails in a sandbox. Each has the
 * variable that moves it, if it can start empty. The folder of all caches is not among them, since it holds the seats.
 */
export function listCaches(env: NodeJS.ProcessEnv): { folder: string; variable?: string }[] {
  const home = env.HOME ?? os.homedir();
  const xdg = env.XDG_CACHE_HOME || path.join(home, '.cache');
  const native = os.type() === 'Darwin' ? path.join(home, 'Library/Caches') : xdg;
  const cargo = env.CARGO_HOME || path.join(home, '.cargo');
  const caches: [program: string, folder: string, variable?: string][] = [
    ['npm', path.join(home, '.npm'), 'npm_config_cache'],
    ['go', path.join(native, 'go-build'), 'GOCACHE'],
    ['go', path.join(env.GOPATH?.split(':')[0] || path.join(home, 'go'), 'pkg')],
    ['uv', path.join(xdg, 'uv'), 'UV_CACHE_DIR'],
    ['cargo', path.join(cargo, 'registry')],
    ['cargo', path.join(cargo, 'git')],
    ['mvn', path.join(home, '.m2/repository')],
  ];
  const isInstalled = programFinder('/', env.PATH ?? DEFAULT_PATH);
  return caches
    .filter(([program]) => isInstalled(program))
    .map(([, folder, variable]) => ({ folder: (variable && env[variable]) || folder, variable }));
}
