export const SCHEMES = ['standard-webhooks', 'stripe', 'adyen', 'hmac', 'token'] as const;
export type Scheme = (typeof SCHEMES)[number];

export const ALGORITHMS = ['sha256', 'sha512', 'sha1'] as const;
export const ENCODINGS = ['hex', 'base64'] as const;

/** How a sender proves that a request is its own. */
export type Signing =
  | { readonly scheme: 'standard-webhooks' | 'stripe' | 'adyen' }
  | { readonly scheme: 'token'; readonly header: string }
  | {
      readonly scheme: 'hmac';
      readonly header: string;
      readonly prefix: string;
      readonly algorithm: (typeof ALGORITHMS)[number];
      readonly encoding: (typeof ENCODINGS)[number];
    };

/** In the order signed. */
export const ADYEN_SIGNED_FIELDS = [
  ...(['pspReference', 'originalReference', 'merchantAccountCode', 'merchantReference'] as const),
  ...(['amount/value', 'amount/currency', 'eventCode', 'success'] as const),
] as const;

/** Where a provider's minor units are not those of ISO 4217. */
export const PROVIDER_DECIMALS: Partial<Record<Scheme, Record<string, number>>> = {
  adyen: { CLP: 2, CVE: 0, IDR: 0, ISK: 2 },
  stripe: { ISK: 2, MGA: 0, UGX: 2 },
};

/** Whether whoever overheard a delivery could have changed the value there and kept the signature. */
export function isForgeable(scheme: Scheme, pointer: string): boolean {
  const field = /^\/notificationItems\/(?:\*|\d+)\/NotificationRequestItem\/(.+)$/.exec(pointer)?.[1];
  return scheme === 'adyen' && !ADYEN_SIGNED_FIELDS.some((signed) => signed === field);
}
