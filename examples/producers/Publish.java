// Needs kafka-clients and jackson-databind. Run: java -cp 'libs/*' Publish.java ACCOUNT
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

public class Publish {
  public record Event(String accountId, long sequence, String type, long amountMinor, String currency) {}

  public static void main(String[] args) throws Exception {
    String accountId = args[0];
    String topic = System.getenv().getOrDefault("ACCOUNT_EVENTS_TOPIC", "bank.account-events");
    Map<String, Object> config = Map.of(
        "bootstrap.servers", System.getenv().getOrDefault("KAFKA_BROKERS", "127.0.0.1:9092"),
        "acks", "all",
        "enable.idempotence", true);

    // Draw each sequence in the transaction that records the event, so that sending it again repeats the number.
    var events = List.of(
        new Event(accountId, 1, "credit", 100_000, "BRL"),
        new Event(accountId, 2, "debit", 70_000, "BRL"));

    var json = new ObjectMapper();
    try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      var sent = new ArrayList<Future<RecordMetadata>>();
      for (Event event : events) {
        sent.add(producer.send(new ProducerRecord<>(topic, event.accountId(), json.writeValueAsString(event))));
      }
      for (var acknowledgement : sent) {
        RecordMetadata place = acknowledgement.get();
        System.out.println("partition " + place.partition() + ", offset " + place.offset());
      }
    }
  }
}
