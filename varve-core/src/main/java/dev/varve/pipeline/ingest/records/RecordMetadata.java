package dev.varve.pipeline.ingest.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.project.MetadataColumn;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Words;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adds the columns of a source's {@code metadata} to its rows. */
record RecordMetadata(Formats.Request request, ConnectTypes types) {
    /**
     * What comes with a row.
     *
     * @param timestamp in milliseconds; negative if there is none
     */
    record Around(Datum event, Supplier<Datum> key, long timestamp, Map<String, byte[]> headers) {}

    FileRow row(Change change, Around around, long number, long line, Supplier<String> raw) {
        Cell.Fields row = change.row();
        for (MetadataColumn column : request.source().intake().changes().metadata()) {
            // A flattened event holds the field itself, under a name that would clash.
            row = RecordKeys.only(
                    row,
                    name -> column.part() != MetadataColumn.Part.SOURCE
                            || !flattened(column).contains(name));
            if (row.names().stream().map(types::columnOf).anyMatch(column.column()::equals)) {
                throw new BadRecord("it has a field %s of its own. Give the column under metadata another name."
                        .formatted(column.column()));
            }
            row = RecordKeys.with(row, column.column(), value(column, around));
        }
        return new FileRow(number, line, row.names(), row.values(), change.operation(), null, raw);
    }

    private static List<String> flattened(MetadataColumn column) {
        return List.of("__source_" + column.name(), "__" + column.name());
    }

    private @Nullable Cell value(MetadataColumn column, Around around) {
        return switch (column.part()) {
            case KEY ->
                around.key.get().value() == null
                        ? null
                        : new Cell.Text(around.key.get().text(), Cell.Origin.TYPED);
            case TIMESTAMP ->
                around.timestamp < 0
                        ? null
                        : new Cell.Typed(
                                Scalar.TIMESTAMP,
                                Instant.ofEpochMilli(around.timestamp).toString());
            case HEADER -> header(column.name(), around.headers.get(column.name()));
            case SOURCE -> source(column, around.event);
        };
    }

    private static @Nullable Cell header(String name, byte @Nullable [] bytes) {
        try {
            return bytes == null
                    ? null
                    : new Cell.Text(
                            UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString(), Cell.Origin.TYPED);
        } catch (CharacterCodingException e) {
            throw new BadRecord("its header " + name + " is not UTF-8 text.");
        }
    }

    private @Nullable Cell source(MetadataColumn column, Datum event) {
        Datum source = event.field("source");
        if (source.names().contains(column.name())) {
            return source.field(column.name()).value();
        }
        Optional<String> field =
                flattened(column).stream().filter(event.names()::contains).findFirst();
        if (field.isEmpty() && event.value() != null) {
            request.notes()
                    .warn(
                            "source " + column.name(),
                            "has events without source.%s, so %s is null there.%s"
                                    .formatted(
                                            column.name(),
                                            column.column(),
                                            Words.suggest(column.name(), source.names())));
        }
        return field.map(name -> event.field(name).value()).orElse(null);
    }
}
