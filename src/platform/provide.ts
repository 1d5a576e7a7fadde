import type { Abstract, Provider, Type } from '@nestjs/common';

type Token<T> = Type<T> | Abstract<T>;

/** A factory provider whose parameters are checked against what is injected. */
export function provide<T, const Needs extends readonly unknown[]>(
  token: Token<T>,
  inject: { readonly [Index in keyof Needs]: Token<Needs[Index]> },
  useFactory: (...needs: Needs) => NoInfer<T> | null,
): Provider {
  return { provide: token, inject: [...inject], useFactory: useFactory as never };
}
