export { hooksFault } from './fault.js';
export { installHooks, uninstallHooks } from './install.js';
export { copyProjectHooks, projectHooksFolder, reclaimHooks } from './project-hooks.js';
export { shareHooks } from './share.js';
