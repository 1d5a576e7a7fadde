import { announced, duplicates, manyAccounts, noKeys, skewed, unnumbered } from './backlog-shapes.js';
import { cards } from './cards.js';
import { cliStart } from './cli-start.js';
import type { Comparison } from './comparison.js';
import { openConsole } from './console.js';
import { plainDrain } from './drain.js';
import { history } from './history.js';
import { hotAccount } from './hot-account.js';
import { csvImport } from './import.js';
import { largeLedgerDrain } from './large-ledger.js';
import { latency } from './latency.js';
import { pages } from './pages.js';
import { posts } from './posts.js';
import { producer } from './producer.js';
import { reads } from './reads.js';
import { risk, riskLatency } from './risk.js';
import { webhooks } from './webhooks.js';
import { busyPosts, busyReads } from './while-draining.js';

/** In the order run. */
export const COMPARISONS: readonly Comparison[] = [
  plainDrain,
  hotAccount,
  manyAccounts,
  skewed,
  unnumbered,
  duplicates,
  noKeys,
  cards,
  announced,
  history,
  csvImport,
  openConsole,
  latency,
  reads,
  busyReads,
  busyPosts,
  posts,
  producer,
  cliStart,
  webhooks,
  risk,
  riskLatency,
  // Last, so that vacuuming the large ledger slows no other row; and pages after the drain, since it adds gaps.
  largeLedgerDrain,
  pages,
];
