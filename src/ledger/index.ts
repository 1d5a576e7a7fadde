/* What other capabilities may know of the ledger. */
export { EntryView, recordedEntryJson } from './adapters/http/entry-view.js';
export { type Claim, LedgerQueries } from './application/ledger-queries.js';
export { isInvalid, parseEvent } from './domain/parse-event.js';
