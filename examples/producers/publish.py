# Needs confluent-kafka. Run: python publish.py ACCOUNT
import json
import os
import sys

from confluent_kafka import KafkaException, Producer

account_id = sys.argv[1]
topic = os.environ.get("ACCOUNT_EVENTS_TOPIC", "bank.account-events")

producer = Producer(
    {
        "bootstrap.servers": os.environ.get("KAFKA_BROKERS", "127.0.0.1:9092"),
        "acks": "all",
        "enable.idempotence": True,
        # The default hashes keys with CRC32, and would choose another partition than Java and Node do.
        "partitioner": "murmur2_random",
    }
)


def acknowledged(error, record):
    if error:
        raise KafkaException(error)
    print(f"partition {record.partition()}, offset {record.offset()}")


# Draw each sequence in the transaction that records the event, so that sending it again repeats the number.
events = [
    {"accountId": account_id, "sequence": 1, "type": "credit", "amountMinor": 100_000, "currency": "BRL"},
    {"accountId": account_id, "sequence": 2, "type": "debit", "amountMinor": 70_000, "currency": "BRL"},
]

for event in events:
    producer.produce(topic, key=event["accountId"], value=json.dumps(event), on_delivery=acknowledged)
producer.flush()
