import type { Comparison } from './comparison.js';
import { plainDrain } from './drain.js';

export const COMPARISONS: readonly Comparison[] = [plainDrain];
