asyncapi: 3.0.0
info:
  title: convoy-ledger
  version: '1'
  description: >-
    The Kafka topics that the service reads and writes. Operations are the service's: it receives what you publish.
    Each address is a default, which the setting named in `x-setting` changes.
  license:
    name: MIT
defaultContentType: application/json

servers:
  local:
    host: 127.0.0.1:9092
    protocol: kafka
    description: The local stack. Elsewhere, `KAFKA_BROKERS`.

channels:
  accountEvents:
    address: bank.account-events
    x-setting: ACCOUNT_EVENTS_TOPIC
    description: What happens to accounts. Publish with acks=all and idempotence, keyed by account.
    messages:
      accountEvent:
        summary: An invalid one is quarantined, and a repeat counts once.
        payload:
          $ref: ./account-event.schema.json
        bindings:
          kafka:
            key: { type: string, description: The `accountId`. }
      repair:
        summary: An operator's repair. It is the service's own.
        description: >-
          Only the service writes these, and their other fields may change in any release.
          Do not publish them. Other readers of the topic should pass over them.
        payload:
          type: object
          required: [type]
          properties:
            type: { const: repair }

  entries:
    address: null
    x-setting: ENTRIES_TOPIC
    description: Each entry, declined ones too. It has no default, and nothing is announced until it is set.
    messages:
      entry:
        summary: Comes at least once. Recognise a repeat by `sequence` or, if that is null, by `eventId`.
        payload:
          $ref: ./entry.schema.json
        bindings:
          kafka:
            key: { type: string, description: The `accountId`. }

  webhookDeliveries:
    address: webhook-deliveries
    x-setting: WEBHOOK_DELIVERIES_TOPIC
    description: >-
      The service's own, between its webhook receiver and its store. Do not publish to it or depend on its format.
      Read deliveries over REST.
    messages:
      delivery:
        summary: A provider's notification, with its signature checked.
        contentType: application/octet-stream

  riskEvents:
    address: risk_events
    x-setting: RISK_EVENTS_TOPIC
    description: What users do, such as logins, payments and withdrawals.
    messages:
      riskEvent:
        summary: Each valid one gets one decision. An invalid one is quarantined.
        payload:
          $ref: ./risk-event.schema.json
        bindings:
          kafka:
            key: { type: string, description: The `userId`. }

  riskDecisions:
    address: risk_decisions
    x-setting: RISK_DECISIONS_TOPIC
    description: The decision on each risk event.
    messages:
      riskDecision:
        summary: Comes at least once. Repeats have the same bytes.
        payload:
          $ref: ./risk-decision.schema.json
        bindings:
          kafka:
            key: { type: string, description: The `userId`. }

operations:
  applyAccountEvents:
    action: receive
    channel: { $ref: '#/channels/accountEvents' }
  publishAccountEvents:
    action: send
    summary: Events that came over REST or from webhooks, and repairs.
    channel: { $ref: '#/channels/accountEvents' }
  announceEntries:
    action: send
    channel: { $ref: '#/channels/entries' }
  acceptDeliveries:
    action: send
    channel: { $ref: '#/channels/webhookDeliveries' }
  storeDeliveries:
    action: receive
    channel: { $ref: '#/channels/webhookDeliveries' }
  decideRiskEvents:
    action: receive
    channel: { $ref: '#/channels/riskEvents' }
  publishRiskEvents:
    action: send
    summary: Events that came over REST.
    channel: { $ref: '#/channels/riskEvents' }
  announceRiskDecisions:
    action: send
    channel: { $ref: '#/channels/riskDecisions' }
