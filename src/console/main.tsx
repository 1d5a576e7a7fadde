import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Session, session } from './api/session.js';
import { Shell } from './shell.js';
import { SignIn } from './views/sign-in.js';
import type { JSX } from 'preact';

function Console(): JSX.Element {
  const [current, setCurrent] = useState<Session | null>(session.read);
  useEffect(() => session.watch(setCurrent), []);
  return current ? <Shell session={current} /> : <SignIn />;
}

render(<Console />, document.body);
