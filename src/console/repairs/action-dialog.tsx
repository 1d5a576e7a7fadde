import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext, useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../api/client.js';
import { Failure } from '../components/states.js';
import type { Action } from './actions.js';

const MAX_REASON_LENGTH = 512;

/** Null for a key that may not repair. */
const Propose = createContext<((action: Action) => void) | null>(null);

export const useMayRepair = (): boolean => useContext(Propose) !== null;

export function ActionButton({
  action,
  label = action.verb,
}: {
  action: Action;
  label?: string;
}): JSX.Element | null {
  const propose = useContext(Propose);
  return (
    propose && (
      <button title={action.title} onClick={() => propose(action)}>
        {label}
      </button>
    )
  );
}

interface ActionsProps {
  allowed: boolean;
  onFocusLost: () => void;
  children: ComponentChildren;
}

/** Holds the dialog above the views, since a repair removes the row that it was started from. */
export function Actions({ allowed, onFocusLost, children }: ActionsProps): JSX.Element {
  const [action, setAction] = useState<Action | null>(null);
  const close = (wasRun: boolean): void => {
    setAction(null);
    if (wasRun) onFocusLost();
  };
  return (
    <Propose.Provider value={allowed ? setAction : null}>
      {children}
      {action && <ActionDialog action={action} onClose={close} />}
    </Propose.Provider>
  );
}

function ActionDialog({
  action,
  onClose,
}: {
  action: Action;
  onClose: (wasRun: boolean) => void;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const closer = useRef<HTMLButtonElement>(null);
  const [phase, setPhase] = useState<'asking' | 'running' | 'done'>('asking');
  const [reason, setReason] = useState('');
  const [report, setReport] = useState('');
  const [error, setError] = useState('');

  useLayoutEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    if (phase === 'done') closer.current?.focus();
  }, [phase]);

  const run = async (): Promise<void> => {
    setPhase('running');
    setError('');
    try {
      setReport(await action.run(reason.trim(), setReport));
      setPhase('done');
    } catch (failure) {
      setError(messageOf(failure));
      setPhase('asking');
    }
  };

  return (
    <dialog
      ref={dialog}
      aria-labelledby="action-title"
      onCancel={(event) => phase === 'running' && event.preventDefault()}
      onClose={() => onClose(phase === 'done')}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (phase === 'asking') void run();
        }}
      >
        <h2 id="action-title">{action.title}</h2>
        <p class="quiet">{action.effect}</p>
        {action.takesReason && (
          <div>
            <label for="action-reason">Reason, kept with your key's name</label>
            <input
              id="action-reason"
              required
              pattern=".*\S.*"
              maxLength={MAX_REASON_LENGTH}
              autocomplete="off"
              readOnly={phase !== 'asking'}
              value={reason}
              onInput={(event) => setReason(event.currentTarget.value)}
            />
          </div>
        )}
        <p role="status" class="notice">
          {report}
        </p>
        {error && <Failure>{error}</Failure>}
        <div class="buttons">
          <button
            ref={closer}
            type="button"
            disabled={phase === 'running'}
            onClick={() => dialog.current?.close()}
          >
            {phase === 'done' ? 'Close' : 'Cancel'}
          </button>
          {phase !== 'done' && (
            <button class="primary" aria-disabled={phase === 'running'}>
              {phase === 'running' ? 'Working…' : action.verb}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
