# Asaas's payments and refunds, before fees, in one account per customer: asaas:cus_000005219613, ...
# ASAAS_TOKENS holds the webhook's authentication token, which comes in the header asaas-access-token.
#
# Assumes:
# - A payment counts once it is confirmed, though a card's money is released later.
# - A refund is listed as DONE in a PAYMENT_REFUNDED or PAYMENT_PARTIALLY_REFUNDED. One of those with no
#   list of refunds is stored as failed.
# - No payment has two refunds made in the same second: with no id, a refund is known by its time.
# - Fees, chargebacks and undone cash receipts are booked elsewhere.
#
# Asaas's times have no offset, so entries are dated by their arrival.
sources:
  asaas:
    scheme: token
    secretsEnv: ASAAS_TOKENS
    key: '{/id}'
    correlationId: '{/payment/id}'
    events:
      # A card or a boleto raises both events, and Pix only the second.
      - when: { /event: [PAYMENT_CONFIRMED, PAYMENT_RECEIVED] }
        type: credit
        accountId: 'asaas:{/payment/customer}'
        eventId: 'payment:{/payment/id}'
        amount: '{/payment/value}'
        currency: BRL
        reference: '{/payment/externalReference}'

      # Each delivery lists all of the payment's refunds so far.
      - when:
          /event: [PAYMENT_REFUNDED, PAYMENT_PARTIALLY_REFUNDED]
          /payment/refunds/*/status: DONE
        type: debit
        accountId: 'asaas:{/payment/customer}'
        eventId: 'refund:{/payment/id}:{/payment/refunds/*/dateCreated}'
        amount: '{/payment/refunds/*/value}'
        currency: BRL
        reference: '{/payment/externalReference}'
