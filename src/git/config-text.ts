export type { Setting } from './config.js';
