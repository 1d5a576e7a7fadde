# Stripe's charges and refunds, before fees, in one account per currency: stripe:usd, stripe:eur, ...
# STRIPE_SECRETS holds the endpoint's signing secret (whsec_...).
#
# Assumes:
# - The endpoint gets charge.succeeded, charge.captured, refund.created, refund.updated and refund.failed.
#   Other events, such as payment_intent.succeeded and charge.refunded, tell of the same money and are only stored.
# - A charge is captured once. Multicapture is not covered.
# - Every refund is of captured money. Older API versions also make one when an authorisation is released.
# - Fees, disputes and payouts are booked elsewhere.
#
# A refund need not name a customer. For an account per customer, put your own id in the metadata of
# both the charge and the refund, and use "{/data/object/metadata/account}" in all three rules.
sources:
  stripe:
    scheme: stripe
    secretsEnv: STRIPE_SECRETS
    correlationId: '{/data/object/payment_intent|/data/object/id}'
    events:
      - when:
          /type: [charge.succeeded, charge.captured]
          /data/object/status: succeeded
          /data/object/captured: true
        type: credit
        accountId: 'stripe:{/data/object/currency}'
        eventId: 'charge:{/data/object/id}'
        amountMinor: '{/data/object/amount_captured}'
        currency: '{/data/object/currency}'
        occurredAt: '{/created}'

      # A refund that came to nothing is debited too, and credited back by the next rule. So the
      # balance is right whether the news of its start comes earlier, later or never.
      - when:
          /type: [refund.created, refund.updated, refund.failed]
          /data/object/status: [pending, succeeded, failed, canceled]
        type: debit
        accountId: 'stripe:{/data/object/currency}'
        eventId: 'refund:{/data/object/id}'
        amountMinor: '{/data/object/amount}'
        currency: '{/data/object/currency}'
        occurredAt: '{/data/object/created}'
        reference: '{/data/object/charge}'

      - when:
          /type: [refund.created, refund.updated, refund.failed]
          /data/object/status: [failed, canceled]
        type: credit
        accountId: 'stripe:{/data/object/currency}'
        eventId: 'refund-undone:{/data/object/id}'
        amountMinor: '{/data/object/amount}'
        currency: '{/data/object/currency}'
        occurredAt: '{/created}'
        reference: '{/data/object/charge}'
