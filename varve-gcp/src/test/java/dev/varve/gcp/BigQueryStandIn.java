package dev.varve.gcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.QueryResult;
import dev.varve.Story;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.text.Json;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The dataset acme.hr, in europe-west3: its tables, and load jobs from resumable uploads. It reads each Parquet file, and holds it to the table. */
final class BigQueryStandIn extends StandIn {
    private static final String PROJECT = "/bigquery/v2/projects/acme";
    private static final String LOCATION = "europe-west3";
    private static final Map<String, String> TYPES = Map.of("long", "INTEGER", "integer", "INTEGER", "double", "FLOAT");

    final Map<String, ObjectNode> tables = new TreeMap<>();
    /** By table, and its decorator. */
    final Map<String, List<String>> rows = new TreeMap<>();

    final Deque<String> jobErrors = new ArrayDeque<>();
    int loads;
    Long defaultPartitionExpiry;
    int answersToLose;
    private final Map<String, ObjectNode> uploads = new HashMap<>();
    private final Map<String, ObjectNode> jobs = new HashMap<>();
    private final Story reader = new Story();
    private long clock;

    @Override
    Object answer(Request request) {
        if (request.is("GET " + PROJECT + "/datasets/hr").isPresent()) {
            return Json.object().put("location", LOCATION);
        }
        if (request.is("POST " + PROJECT + "/datasets/hr/tables").isPresent()) {
            String name = request.json().at("/tableReference/tableId").asText();
            require(!tables.containsKey(name), 409, "duplicate", "Already Exists: " + name);
            tables.put(name, ((ObjectNode) request.json()).put("creationTime", String.valueOf(++clock)));
            if (defaultPartitionExpiry != null
                    && tables.get(name).path("timePartitioning") instanceof ObjectNode partitioning) {
                partitioning.put("expirationMs", defaultPartitionExpiry.toString());
            }
            return tables.get(name);
        }
        if (request.is("POST /upload" + PROJECT + "/jobs").isPresent()) {
            require("resumable".equals(request.query().get("uploadType")), 400, "invalid", "Unknown uploadType");
            String id = request.json().at("/jobReference/jobId").asText();
            require(!jobs.containsKey(id), 409, "duplicate", "Already Exists: Job " + id);
            uploads.put(id, (ObjectNode) request.json());
            request.exchange().getResponseHeaders().set("Location", url() + "/session/" + id);
            return null;
        }
        return request.is("PUT /session/(.*)")
                .<Object>map(id -> finish(id.get(0), request.body()))
                .or(() -> request.is("GET " + PROJECT + "/jobs/(.*)").map(id -> job(id.get(0), request)))
                .or(() -> request.is("(\\w+) " + PROJECT + "/datasets/hr/tables/(.*)")
                        .map(parts -> table(parts.get(0), parts.get(1), request)))
                .orElseThrow(() -> new Rejection(404, "notFound", "Not found: " + request.line()));
    }

    private Object table(String method, String id, Request request) {
        String name = id.replaceFirst("\\$.*", "");
        require(tables.containsKey(name), 404, "notFound", "Not found: Table " + name);
        if (method.equals("DELETE")) {
            rows.keySet().removeIf(key -> key.equals(id) || key.startsWith(id + "$"));
            tables.remove(id);
            return new byte[0];
        }
        if (method.equals("PUT")) {
            require(
                    columns(request.json().at("/schema/fields"))
                            .containsAll(columns(tables.get(name).at("/schema/fields"))),
                    400,
                    "invalid",
                    "Provided Schema does not match Table");
            tables.get(name).set("schema", request.json().path("schema"));
        }
        return tables.get(name);
    }

    static List<String> columns(JsonNode fields) {
        return fields.valueStream()
                .flatMap(field -> Stream.concat(
                        Stream.of(field.path("name").asText() + " "
                                + (field.path("mode").asText().equals("REPEATED") ? "REPEATED " : "")
                                + field.path("type").asText()),
                        columns(field.path("fields")).stream()
                                .map(inner -> field.path("name").asText() + "." + inner)))
                .toList();
    }

    private ObjectNode finish(String id, byte[] file) {
        ObjectNode job = uploads.get(id);
        ObjectNode status = job.putObject("status").put("state", "RUNNING");
        jobs.put(id, job);
        try {
            require(jobErrors.isEmpty(), 0, String.valueOf(jobErrors.poll()), "The job met an error");
            load(job.at("/configuration/load"), reader.write(id + ".parquet", file));
        } catch (Rejection e) {
            status.putObject("errorResult").put("reason", e.reason).put("message", e.getMessage());
        }
        require(answersToLose-- <= 0, 503, "backendError", "Backend Error");
        return job;
    }

    private ObjectNode job(String id, Request request) {
        require(
                jobs.containsKey(id) && LOCATION.equals(request.query().get("location")),
                404,
                "notFound",
                "Not found: Job " + id);
        return jobs.get(id)
                .set("status", jobs.get(id).withObjectProperty("status").put("state", "DONE"));
    }

    private void load(JsonNode load, Path file) {
        String id = load.at("/destinationTable/tableId").asText();
        ObjectNode table = tables.get(id.replaceFirst("\\$.*", ""));
        require(table != null, 0, "notFound", "Not found: Table " + id);
        require(
                load.path("sourceFormat").asText().equals("PARQUET")
                        && load.path("writeDisposition").asText().matches("WRITE_TRUNCATE(_DATA)?"),
                0,
                "invalid",
                "Only truncating Parquet loads are stood in for");
        String from = "read_parquet('" + file + "')";
        try (QueryResult result = reader.varve().sql("from " + from)) {
            List<String> found = result.columns().stream()
                    .flatMap(column -> inferred(
                            column.name(),
                            ColumnType.parse(column.type()),
                            load.at("/parquetOptions/enableListInference").asBoolean()))
                    .toList();
            // A time in Parquet is a TIMESTAMP, unless the job's schema makes it a DATETIME.
            List<String> stated = columns(load.at("/schema/fields"));
            List<String> loaded = found.stream()
                    .map(column -> column.replace(
                            "TIMESTAMP_NTZ",
                            stated.contains(column.replace("TIMESTAMP_NTZ", "DATETIME")) ? "DATETIME" : "TIMESTAMP"))
                    .toList();
            boolean replacesSchema =
                    !id.contains("$") && load.path("writeDisposition").asText().equals("WRITE_TRUNCATE");
            if (replacesSchema) {
                table.at("/schema/fields")
                        .forEach(field -> ((ObjectNode) field).retain("name", "type", "mode", "fields"));
            }
            require(
                    replacesSchema || columns(table.at("/schema/fields")).containsAll(loaded),
                    0,
                    "invalid",
                    "Provided Schema does not match Table: " + found);
        }
        String format = Map.of("HOUR", "%Y%m%d%H", "DAY", "%Y%m%d", "MONTH", "%Y%m", "YEAR", "%Y")
                .get(table.at("/timePartitioning/type").asText());
        require(
                id.contains("$") == (format != null)
                        && (format == null
                                || reader.rows("from %s where strftime(_slice, '%s') <> '%s'"
                                                .formatted(from, format, id.replaceFirst(".*\\$", "")))
                                        .isEmpty()),
                0,
                "invalid",
                "Some rows belong to different partitions");
        rows.put(id, reader.rows("select columns('^[a-z].*') from " + from + " order by all"));
        loads++;
    }

    /** Without list inference, a list is a record that holds a record. */
    private static Stream<String> inferred(String name, ColumnType type, boolean lists) {
        if (type instanceof ColumnType.Array array) {
            return lists
                    ? inferred(name, array.element(), true)
                            .map(column -> column.replace(name + " ", name + " REPEATED "))
                    : Stream.of(name + " RECORD");
        }
        if (type instanceof ColumnType.Struct struct) {
            return Stream.concat(
                    Stream.of(name + " RECORD"),
                    struct.fields().columns().stream()
                            .flatMap(field -> inferred(name + "." + field.name(), field.type(), lists)));
        }
        return Stream.of(name + " "
                + (type instanceof ColumnType.Decimal decimal
                        ? (decimal.precision() - decimal.scale() > 29 ? "BIGNUMERIC" : "NUMERIC")
                        : TYPES.getOrDefault(type.toString(), type.toString().toUpperCase(Locale.ROOT))));
    }

    @Override
    public void close() {
        super.close();
        reader.close();
    }
}
