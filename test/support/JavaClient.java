import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Apache Kafka's own client, for java-client.ts: one JSON command a line in, one JSON reply a line out. */
public class JavaClient {
  static final ObjectMapper JSON = new ObjectMapper();
  static final List<Producer<byte[], byte[]>> producers = new ArrayList<>();

  public static void main(String[] arguments) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      System.out.println(JSON.writeValueAsString(obey(JSON.readTree(line))));
    }
  }

  static Object obey(JsonNode command) throws Exception {
    switch (command.get("action").asText()) {
      case "open":
        return open(config(command));
      case "send":
        return send(producer(command), command.get("topic").asText(), command.get("records"));
      case "begin":
        producer(command).beginTransaction();
        return null;
      case "commit":
        producer(command).commitTransaction();
        return null;
      case "abort":
        producer(command).abortTransaction();
        return null;
      case "addScramUser":
        addScramUser(command);
        return null;
      default:
        throw new IllegalArgumentException(command.toString());
    }
  }

  static int open(Map<String, Object> config) {
    var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    if (config.containsKey("transactional.id")) producer.initTransactions();
    producers.add(producer);
    return producers.size() - 1;
  }

  static List<Long> send(Producer<byte[], byte[]> producer, String topic, JsonNode records) throws Exception {
    var sent = new ArrayList<Future<RecordMetadata>>();
    for (JsonNode fields : records) {
      Integer partition = fields.has("partition") ? Integer.valueOf(fields.get("partition").asInt()) : null;
      Long timestamp = fields.has("timestamp") ? Long.valueOf(fields.get("timestamp").asText()) : null;
      var record = new ProducerRecord<>(topic, partition, timestamp, bytes(fields, "key"), bytes(fields, "value"));
      for (JsonNode header : fields.path("headers")) {
        record.headers().add(header.get("name").asText(), bytes(header, "value"));
      }
      sent.add(producer.send(record));
    }
    producer.flush();
    var offsets = new ArrayList<Long>();
    for (var acknowledgement : sent) offsets.add(acknowledgement.get().offset());
    return offsets;
  }

  static void addScramUser(JsonNode command) throws Exception {
    var mechanism = ScramMechanism.fromMechanismName(command.get("mechanism").asText());
    var user = new UserScramCredentialUpsertion(
        command.get("name").asText(), new ScramCredentialInfo(mechanism, 4096), command.get("password").asText());
    try (var admin = Admin.create(config(command))) {
      admin.alterUserScramCredentials(List.of(user)).all().get();
    }
  }

  static Producer<byte[], byte[]> producer(JsonNode command) {
    return producers.get(command.get("producer").asInt());
  }

  static Map<String, Object> config(JsonNode command) {
    return JSON.convertValue(command.get("config"), new TypeReference<Map<String, Object>>() {});
  }

  static byte[] bytes(JsonNode fields, String name) throws Exception {
    return fields.hasNonNull(name) ? fields.get(name).binaryValue() : null;
  }
}
