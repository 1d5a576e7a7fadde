# Adyen's payments and refunds, before fees, in one account per merchant account and currency: adyen:Shop:EUR, ...
# ADYEN_SECRETS holds the webhook's HMAC key, in hexadecimal.
#
# Assumes:
# - A standard webhook, sent as JSON.
# - Payments are captured at once, so that AUTHORISATION is the payment and CAPTURE is only stored. If you
#   capture by hand, put CAPTURE in the first rule in its place, and do not refund by CANCEL_OR_REFUND.
# - REFUND_FAILED has the pspReference and the amount of its refund.
# - Fees, chargebacks, CAPTURE_FAILED and REFUNDED_REVERSED are booked elsewhere.
#
# Only signed fields decide money. eventDate is not signed, and only dates the entry.
sources:
  adyen:
    scheme: adyen
    secretsEnv: ADYEN_SECRETS
    # The payment's pspReference, which a refund has as its originalReference.
    correlationId: '{/notificationItems/*/NotificationRequestItem/originalReference|/notificationItems/*/NotificationRequestItem/pspReference}'
    events:
      - when:
          /notificationItems/*/NotificationRequestItem/eventCode: AUTHORISATION
          /notificationItems/*/NotificationRequestItem/success: 'true'
        type: credit
        accountId: 'adyen:{/notificationItems/*/NotificationRequestItem/merchantAccountCode}:{/notificationItems/*/NotificationRequestItem/amount/currency}'
        eventId: 'payment:{/notificationItems/*/NotificationRequestItem/pspReference}'
        amountMinor: '{/notificationItems/*/NotificationRequestItem/amount/value}'
        currency: '{/notificationItems/*/NotificationRequestItem/amount/currency}'
        occurredAt: '{/notificationItems/*/NotificationRequestItem/eventDate}'
        reference: '{/notificationItems/*/NotificationRequestItem/merchantReference}'

      # A failed refund is debited too, and credited back by the next rule. So the balance is right
      # whether its REFUND comes earlier, later or never.
      - when:
          /notificationItems/*/NotificationRequestItem/eventCode: [REFUND, CANCEL_OR_REFUND, REFUND_FAILED]
          /notificationItems/*/NotificationRequestItem/success: 'true'
        type: debit
        accountId: 'adyen:{/notificationItems/*/NotificationRequestItem/merchantAccountCode}:{/notificationItems/*/NotificationRequestItem/amount/currency}'
        eventId: 'refund:{/notificationItems/*/NotificationRequestItem/pspReference}'
        amountMinor: '{/notificationItems/*/NotificationRequestItem/amount/value}'
        currency: '{/notificationItems/*/NotificationRequestItem/amount/currency}'
        occurredAt: '{/notificationItems/*/NotificationRequestItem/eventDate}'
        reference: '{/notificationItems/*/NotificationRequestItem/merchantReference}'

      - when:
          /notificationItems/*/NotificationRequestItem/eventCode: REFUND_FAILED
          /notificationItems/*/NotificationRequestItem/success: 'true'
        type: credit
        accountId: 'adyen:{/notificationItems/*/NotificationRequestItem/merchantAccountCode}:{/notificationItems/*/NotificationRequestItem/amount/currency}'
        eventId: 'refund-undone:{/notificationItems/*/NotificationRequestItem/pspReference}'
        amountMinor: '{/notificationItems/*/NotificationRequestItem/amount/value}'
        currency: '{/notificationItems/*/NotificationRequestItem/amount/currency}'
        occurredAt: '{/notificationItems/*/NotificationRequestItem/eventDate}'
        reference: '{/notificationItems/*/NotificationRequestItem/merchantReference}'
