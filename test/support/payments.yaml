sources:
  payments:
    scheme: standard-webhooks
    secretsEnv: PAYMENTS_SECRETS
    correlationId: '{/data/request_id}'
    events:
      - when: { /type: [payment.succeeded, payment.settled] }
        type: credit
        accountId: '{/data/customer}'
        eventId: '{/data/id}'
        amountMinor: '{/data/amount}'
        currency: '{/data/currency}'
      - when: { /type: refund.succeeded }
        type: debit
        accountId: '{/data/customer}'
        eventId: '{/data/id}'
        amountMinor: '{/data/amount}'
        currency: '{/data/currency}'
