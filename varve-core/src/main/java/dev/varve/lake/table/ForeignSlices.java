package dev.varve.lake.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.parquet.Scan;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Shows someone else's table with a slice for each value of a date partition. It gets a {@code _slice} and receipts, from its log alone. */
public final class ForeignSlices {
    private static final Column SLICE = Grain.DAY.column().orElseThrow();

    private final String stored;
    private final PartitionHistory history;

    /**
     * @param kept what {@link #history} gave before, or anything else
     * @throws UserError if the column is no date partition
     */
    public ForeignSlices(TableSnapshot latest, String column, TableFolder folder, JsonNode kept) {
        Column by = datePartition(latest, column);
        this.stored = latest.physicalName(by.name());
        List<String> values = latest.files().stream()
                .flatMap(file -> Stream.ofNullable(file.partition().get(stored)))
                .distinct()
                .toList();
        if (!values.isEmpty() && values.stream().allMatch(value -> date(value).isEmpty())) {
            throw new UserError("%s is a partition of %s, but its values, such as %s, are no dates like 2020-06-25."
                    .formatted(by.name(), latest.name(), Words.quote(values.get(0))));
        }
        this.history = new PartitionHistory(latest, stored, folder, kept);
    }

    private static Column datePartition(TableSnapshot table, String name) {
        List<String> partitions = table.metadata().partitionColumns();
        Column column = table.schema()
                .column(name)
                .orElseThrow(() -> new UserError("%s has no column %s to slice by.%s"
                        .formatted(
                                table.name(),
                                name,
                                Words.suggestOrList(
                                        name,
                                        partitions.isEmpty() ? table.schema().names() : partitions))));
        if (!partitions.contains(column.name())) {
            throw new UserError("%s is no partition of %s, so its log does not tell which dates a commit changes. %s"
                    .formatted(
                            column.name(),
                            table.name(),
                            partitions.isEmpty()
                                    ? "It has no partitions. Remove slice_by, and read it with by: in a model."
                                    : "It is partitioned by " + Words.list(partitions) + "."));
        }
        if (column.type() != Scalar.DATE && column.type() != Scalar.STRING) {
            throw new UserError("%s is a partition of the type %s, and slice_by needs one of dates."
                    .formatted(column.name(), column.type()));
        }
        if (table.schema().has(SLICE.name()) && !column.equals(SLICE)) {
            throw new UserError(
                    "%s has a column _slice of its own, so only that can slice it, and only if it is a date."
                            .formatted(table.name()));
        }
        return column;
    }

    private static Optional<LocalDate> date(String value) {
        try {
            return Optional.of(LocalDate.parse(value));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    public PartitionHistory history() {
        return history;
    }

    /** Returns how many of a sliced table's files lie in no slice, since their date is null. */
    public static long undated(TableSnapshot sliced) {
        return sliced.files().stream()
                .filter(file -> !file.partition().containsKey(SLICE.name()))
                .count();
    }

    /** Returns a version with its slices. It keeps the receipt of the whole table, which readers from before {@code slice_by} refer to. */
    public TableSnapshot of(TableSnapshot logged) {
        Map<String, DataFile> files = new LinkedHashMap<>();
        Map<String, List<DataFile>> byValue = new HashMap<>();
        for (DataFile file : logged.files()) {
            Optional<String> value = Optional.ofNullable(file.partition().get(stored));
            files.put(
                    file.path(),
                    value.map(date -> file.alsoIn(SLICE.name(), date)).orElse(file));
            value.ifPresent(date ->
                    byValue.computeIfAbsent(date, any -> new ArrayList<>()).add(file));
        }
        NavigableMap<Slice, Receipt> receipts = new TreeMap<>();
        logged.state().receipts().forEach((slice, all) -> receipts.put(slice, all.withOrigin(new Receipt.Foreign())));
        byValue.forEach((value, some) -> {
            Receipt receipt = receipt(logged, value, some);
            receipts.put(receipt.slice(), receipt);
        });
        TableMetadata metadata = logged.metadata();
        Schema schema = metadata.schema().plus(List.of(SLICE));
        Scan.Physical physical = logged.physical();
        boolean hasOwn = metadata.schema().has(SLICE.name());
        return logged.shownAs(
                new TableMetadata(
                        schema,
                        Stream.concat(metadata.partitionColumns().stream(), Stream.of(SLICE.name()))
                                .distinct()
                                .toList(),
                        metadata.properties(),
                        metadata.description(),
                        metadata.comments()),
                hasOwn ? physical : new Scan.Physical(physical.schema().plus(List.of(SLICE)), physical.ids()),
                files,
                state(logged, schema, receipts));
    }

    private Receipt receipt(TableSnapshot logged, String value, List<DataFile> files) {
        LocalDate date = date(value)
                .orElseThrow(() -> new Failure(
                        "%s has the partition %s at version %s, and slice_by needs dates like 2020-06-25. Ask its owner, or remove slice_by."
                                .formatted(logged.name(), Words.quote(value), logged.version())));
        PartitionHistory.State state = history.at(value, logged.version());
        long sum = files.stream().mapToLong(DataFile::ownWeight).sum();
        return new Receipt(
                Slice.of(date),
                Digest.of(logged.id(), String.valueOf(sum - state.repacked())),
                state.changed(),
                // A file without statistics must not make its slice look empty.
                files.stream()
                        .mapToLong(file -> file.statistics().contains("numRecords") ? file.rows() : 1)
                        .sum(),
                new Receipt.Foreign());
    }

    /** With column mapping, a name can pass to another column in a commit that touches no file. So each column's id is of its physical name too. */
    private static TableState state(TableSnapshot logged, Schema schema, NavigableMap<Slice, Receipt> receipts) {
        List<Column> columns = logged.schema().columns();
        List<Column> physical = logged.physical().schema().columns();
        SortedMap<String, String> ids = new TreeMap<>();
        for (int i = 0; i < columns.size(); i++) {
            ids.put(
                    columns.get(i).name().toLowerCase(Locale.ROOT),
                    Digest.of(columns.get(i).toString(), physical.get(i).toString()));
        }
        ids.put(ColumnIds.COLUMN_ORDER, Digest.of(logged.schema().names().toArray(String[]::new)));
        return new TableState(
                logged.name(),
                logged.version(),
                schema,
                Digest.of(logged.id(), ids.toString()),
                new ColumnIds(logged.id(), ids),
                Set.of(),
                Collections.unmodifiableNavigableMap(receipts),
                Map.of(),
                AppliedSettings.NONE,
                Optional.empty());
    }
}
