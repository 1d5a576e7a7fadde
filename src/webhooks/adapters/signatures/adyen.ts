import { JsonNode } from '../../../kernel/json-node.js';
import type { Verifier } from '../../application/receive-delivery.js';
import { ADYEN_SIGNED_FIELDS } from '../../domain/signing.js';
import { isSigned, WRONG_SIGNATURE } from './compare.js';

const SIGNED_PATHS = ADYEN_SIGNED_FIELDS.map((field) => field.split('/'));
const FREE_TEXT = ADYEN_SIGNED_FIELDS.indexOf('merchantReference');
const IN_KEY = (['pspReference', 'eventCode', 'success'] as const).map((field) =>
  ADYEN_SIGNED_FIELDS.indexOf(field),
);

/** Adyen signs eight fields of each item, joined by colons, and not the body. */
export function adyen(keys: readonly Buffer[]): Verifier {
  return ({ body }) => {
    const root = JsonNode.parse(body);
    const items = typeof root === 'string' ? null : root.at(['notificationItems'])?.items;
    if (!items?.length) return { refusal: 'The body must be JSON with notificationItems.' };

    const itemKeys: string[] = [];
    for (const wrapper of items) {
      const item = wrapper.at(['NotificationRequestItem']);
      const values = SIGNED_PATHS.map((path) => item?.at(path)?.text ?? '');
      const signature = item?.at(['additionalData', 'hmacSignature'])?.text ?? '';
      // With a colon in a second field, one signature would fit values that were shifted between fields.
      const isShiftable = values.some((value, index) => index !== FREE_TEXT && value.includes(':'));
      if (isShiftable || !isSigned([Buffer.from(signature, 'base64')], keys, [values.join(':')]))
        return WRONG_SIGNATURE;
      itemKeys.push(IN_KEY.map((index) => values[index]).join(':'));
    }
    return { key: itemKeys.join() };
  };
}
