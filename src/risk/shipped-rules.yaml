# The rules that apply unless RISK_RULES_FILE names others. docs/risk.md explains the format.
lists:
  money-out: [payment, withdrawal]

rules:
  - id: no-login
    action: block
    when: { type: { inList: money-out } }
    notPrecededBy: { where: { type: login }, within: 24h }

  - id: burst
    action: review
    when: { type: { inList: money-out } }
    count: { within: 1m, above: 20 }

  - id: daily-outflow
    action: review
    when: { type: { inList: money-out } }
    sum:
      within: 24h
      aboveMinor: { USD: 1000000, EUR: 1000000, GBP: 1000000, BRL: 5000000 }

  - id: many-countries
    action: review
    when: { country: { present: true } }
    distinct: { field: country, within: 1h, above: 2 }

  - id: withdrawal-after-password-change
    action: review
    when: { type: withdrawal }
    precededBy: { where: { type: password_change }, within: 1h }
