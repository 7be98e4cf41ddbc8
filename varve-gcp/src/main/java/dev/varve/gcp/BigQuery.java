package dev.varve.gcp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.FileContent;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.bigquery.Bigquery;
import com.google.api.services.bigquery.model.Job;
import com.google.api.services.bigquery.model.JobConfiguration;
import com.google.api.services.bigquery.model.JobConfigurationLoad;
import com.google.api.services.bigquery.model.JobReference;
import com.google.api.services.bigquery.model.ParquetOptions;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableReference;
import com.google.api.services.bigquery.model.TableSchema;
import com.google.api.services.bigquery.model.TimePartitioning;
import dev.varve.project.PublishTarget;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.EnvironmentVariables;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.spi.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;

/** One dataset. A slice is a partition, and a load job replaces it. */
public final class BigQuery implements Warehouse {
    private static final int MOST_PARTITIONS = 10_000;
    private static final int MANY_PARTITIONS = 9_000;
    private static final int LONGEST_DESCRIPTION = 1_024;
    private static final String LABEL = "varve";
    private static final long FIRST_POLL_MILLISECONDS = 200;
    private static final long LONGEST_POLL_MILLISECONDS = 5_000;

    private final Bigquery client;
    private final PublishTarget.Dataset target;
    private final String location;

    /** The schemas that loads must state. */
    private final Map<TableName, TableSchema> stated = new ConcurrentHashMap<>();

    public static final class Plugin implements Warehouse.Provider {
        @Override
        public Warehouse open(PublishTarget.Dataset target, Map<String, String> environment) {
            if (target.tables().stream().map(BigQuery::name).distinct().count()
                    < target.tables().size()) {
                throw target.place()
                        .error(
                                "two of these tables would have one name in BigQuery, where _ stands for the dot. Publish them to two datasets.");
            }
            return new BigQuery(target, new EnvironmentVariables(environment));
        }
    }

    private BigQuery(PublishTarget.Dataset target, EnvironmentVariables variables) {
        Bigquery.Builder builder = new Bigquery.Builder(
                        new NetHttpTransport(), GsonFactory.getDefaultInstance(), GoogleApi.caller(variables))
                .setApplicationName("Varve");
        variables.first("BIGQUERY_EMULATOR_HOST").ifPresent(builder::setRootUrl);
        this.client = builder.build();
        this.target = target;
        // Outside the two multi-regions, a job is found again only by its location.
        this.location = GoogleApi.retrying(
                "open the dataset " + target.project() + "." + target.dataset(),
                () -> client.datasets()
                        .get(target.project(), target.dataset())
                        .execute()
                        .getLocation());
    }

    private static String name(TableName table) {
        return table.toString().replace('.', '_');
    }

    private static String partition(TableName table, Slice slice) {
        return name(table)
                + (slice.isWhole()
                        ? ""
                        : "$"
                                + partitions(slice.grain())
                                        .at(slice.first())
                                        .toString()
                                        .replaceAll("\\D", ""));
    }

    /** BigQuery has no partitions by week or quarter. Such a slice lies alone in the day or the month on which it begins. */
    private static Grain partitions(Grain grain) {
        return BusinessCalendar.USUAL.grain(
                switch (grain.unit()) {
                    case WEEK -> Grain.Unit.DAY;
                    case QUARTER -> Grain.Unit.MONTH;
                    default -> grain.unit();
                });
    }

    private TableReference reference(String table) {
        return new TableReference()
                .setProjectId(target.project())
                .setDatasetId(target.dataset())
                .setTableId(table);
    }

    @Override
    public String address(TableName table) {
        return target.project() + "." + target.dataset() + "." + name(table);
    }

    @Override
    public Relation loadable(Relation rows) {
        return BigQueryTypes.loadable(rows);
    }

    @Override
    public String prepare(TableName table, Schema schema, Grain grain, int slices, Consumer<String> warnings) {
        if (slices >= MANY_PARTITIONS) {
            String near = "%s has %s, and BigQuery allows %s. Bound it with keep, or use a coarser grain."
                    .formatted(table, Words.count(slices, "slice"), Words.count(MOST_PARTITIONS, "partition"));
            if (slices > MOST_PARTITIONS) {
                throw new Failure(near);
            }
            warnings.accept(near);
        }
        Table wanted = new Table()
                .setTableReference(reference(name(table)))
                .setLabels(Map.of(LABEL, "published"))
                .setSchema(new TableSchema().setFields(BigQueryTypes.fields(schema)))
                .setTimePartitioning(
                        grain == Grain.WHOLE
                                ? null
                                : new TimePartitioning()
                                        .setField(SystemColumns.SLICE)
                                        .setType(partitions(grain).unit().name()));
        Table stored = GoogleApi.retrying("prepare " + address(table), () -> prepare(table, wanted, warnings));
        stated.compute(
                table,
                (name, before) ->
                        BigQueryTypes.needsStating(stored.getSchema().getFields()) ? stored.getSchema() : null);
        if (stored.getExpirationTime() != null) {
            warnings.accept(
                    "BigQuery will delete %s at %s. To keep it, remove the table's expiry, and the dataset's default for new tables."
                            .formatted(address(table), Instant.ofEpochMilli(stored.getExpirationTime())));
        }
        Optional<Long> expiry =
                Optional.ofNullable(stored.getTimePartitioning()).map(TimePartitioning::getExpirationMs);
        expiry.ifPresent(milliseconds -> warnings.accept(
                "%s lacks the slices that are more than %s old, since BigQuery lets its partitions expire. A new table takes that from its dataset. To have them all, remove the table's partition expiry, and publish again."
                        .formatted(
                                address(table),
                                Words.count(Duration.ofMillis(milliseconds).toDays(), "day"))));
        // Once the expiry is changed, what has expired is sent again.
        return stored.getCreationTime()
                + expiry.map(milliseconds -> "/" + milliseconds).orElse("");
    }

    /** Creates or updates the table. It reads the table first, so it is safe to repeat after a lost answer. */
    private Table prepare(TableName table, Table wanted, Consumer<String> warnings) throws IOException {
        Optional<Table> found = GoogleApi.unless(
                GoogleApi.NOT_FOUND,
                () -> client.tables()
                        .get(target.project(), target.dataset(), name(table))
                        .execute());
        if (found.isPresent()) {
            Table stored = found.get();
            if (!requireNonNullElse(stored.getLabels(), Map.of()).containsKey(LABEL)) {
                throw new Failure(
                        "%s is there already, and Varve did not make it. Remove it, or publish to another dataset."
                                .formatted(address(table)));
            }
            List<TableFieldSchema> before = stored.getSchema().getFields();
            Function<Table, Optional<String>> layout =
                    each -> Optional.ofNullable(each.getTimePartitioning()).map(TimePartitioning::getType);
            Optional<List<TableFieldSchema>> fields =
                    BigQueryTypes.extended(before, wanted.getSchema().getFields());
            if (fields.isPresent() && layout.apply(stored).equals(layout.apply(wanted))) {
                return fields.get().equals(before)
                        ? stored
                        : client.tables()
                                .update(
                                        target.project(),
                                        target.dataset(),
                                        name(table),
                                        stored.setSchema(new TableSchema().setFields(fields.get())))
                                .execute();
            }
            if (hasPolicyTags(before)) {
                throw new Failure(
                        "%s must be made anew, since BigQuery cannot change a column's type or a table's partitions, and that would lay open its columns that have policy tags. Remove the table there, publish, and tag them again."
                                .formatted(address(table)));
            }
            warnings.accept(
                    "%s is made anew, since BigQuery cannot change a column's type or a table's partitions. Grants and row access policies on the table itself are lost."
                            .formatted(address(table)));
            client.tables()
                    .delete(target.project(), target.dataset(), name(table))
                    .execute();
        }
        return client.tables()
                .insert(target.project(), target.dataset(), wanted)
                .execute();
    }

    private static boolean hasPolicyTags(List<TableFieldSchema> fields) {
        return fields.stream()
                .anyMatch(field -> (field.getPolicyTags() != null
                                && !requireNonNullElse(field.getPolicyTags().getNames(), List.of())
                                        .isEmpty())
                        || hasPolicyTags(requireNonNullElse(field.getFields(), List.of())));
    }

    @Override
    public void replace(TableName table, Slice slice, Path parquet) {
        JobConfigurationLoad load = new JobConfigurationLoad()
                .setDestinationTable(reference(partition(table, slice)))
                .setSourceFormat("PARQUET")
                .setSchema(stated.get(table))
                // On a whole table, WRITE_TRUNCATE would replace the schema, and with it the policy tags and row access
                // policies.
                .setWriteDisposition(slice.isWhole() ? "WRITE_TRUNCATE_DATA" : "WRITE_TRUNCATE")
                .setCreateDisposition("CREATE_NEVER")
                .setParquetOptions(new ParquetOptions().setEnableListInference(true))
                .setDecimalTargetTypes(List.of("NUMERIC", "BIGNUMERIC"));
        AtomicReference<String> id = new AtomicReference<>("varve_" + Digest.randomId());
        GoogleApi.retrying("load " + slice.in(table) + " into " + address(table), () -> {
            String job = requireNonNull(id.get());
            // The id is ours, so a job whose answer was lost is refused the second time, and not run twice.
            GoogleApi.unless(
                    GoogleApi.CONFLICT,
                    () -> client.jobs()
                            .insert(
                                    target.project(),
                                    new Job()
                                            .setJobReference(new JobReference()
                                                    .setProjectId(target.project())
                                                    .setJobId(job)
                                                    .setLocation(location))
                                            .setConfiguration(new JobConfiguration().setLoad(load)),
                                    new FileContent("application/octet-stream", parquet.toFile()))
                            .execute());
            var error = await(job).getStatus().getErrorResult();
            if (error != null) {
                id.set("varve_" + Digest.randomId());
                throw new GoogleApi.JobFailed(error.getReason(), error.getMessage());
            }
            return job;
        });
    }

    private Job await(String id) {
        for (long pause = FIRST_POLL_MILLISECONDS; ; pause = Math.min(LONGEST_POLL_MILLISECONDS, 2 * pause)) {
            Job job = GoogleApi.retrying(
                    "follow the job " + id,
                    () -> client.jobs()
                            .get(target.project(), id)
                            .setLocation(location)
                            .execute());
            if (job.getStatus().getState().equals("DONE")) {
                return job;
            }
            GoogleApi.pause(pause);
        }
    }

    @Override
    public void describe(TableName table, Map<String, String> descriptions) {
        GoogleApi.retrying("describe the columns of " + address(table), () -> {
            Table stored = client.tables()
                    .get(target.project(), target.dataset(), name(table))
                    .execute();
            for (TableFieldSchema field : stored.getSchema().getFields()) {
                String description = descriptions.get(field.getName());
                if (description != null) {
                    field.setDescription(Words.cut(description, LONGEST_DESCRIPTION));
                }
            }
            return client.tables()
                    .update(target.project(), target.dataset(), name(table), stored)
                    .execute();
        });
    }

    @Override
    public void remove(TableName table, Slice slice) {
        GoogleApi.retrying(
                "remove " + slice.in(table) + " from " + address(table),
                () -> GoogleApi.unless(
                        GoogleApi.NOT_FOUND,
                        () -> client.tables()
                                .delete(target.project(), target.dataset(), partition(table, slice))
                                .executeUnparsed()
                                .getStatusCode()));
    }
}
