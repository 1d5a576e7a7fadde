import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { messageOf, request } from '../api/client.js';
import { session } from '../api/session.js';
import { Failure } from '../components/states.js';

export function SignIn(): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const [error, setError] = useState('');
  useEffect(() => field.current?.focus(), []);

  const signIn = async (secret: string): Promise<void> => {
    setError('');
    try {
      session.begin({ ...(await request<{ name: string; role: string }>('key', { secret })), secret });
    } catch (failure) {
      setError(messageOf(failure));
    }
  };

  return (
    <main class="sign-in">
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          void signIn(field.current?.value.trim() ?? '');
        }}
      >
        <h1 class="brand">
          <img src="icon.svg" alt="" /> convoy-ledger
        </h1>
        <div>
          <label for="key">API key</label>
          <input
            ref={field}
            id="key"
            type="password"
            required
            autocomplete="off"
            pattern="[ -ÿ]+"
            title="The key's secret, as it is in API_KEYS"
          />
        </div>
        {error && <Failure>{error}</Failure>}
        <button class="primary">Sign in</button>
        <p class="note">
          Any key from read up can look; repairs need an admin key. It is kept until this tab closes.
        </p>
      </form>
    </main>
  );
}
