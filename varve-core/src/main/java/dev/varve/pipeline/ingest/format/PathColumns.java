package dev.varve.pipeline.ingest.format;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file whose path gives some columns, which come before its own. */
public record PathColumns(RowFile inner, List<String> names, List<String> values) implements RowFile {
    private List<String> after(List<String> own) {
        return Stream.concat(names.stream(), own.stream()).toList();
    }

    private Cursor<FileRow> extended(Cursor<FileRow> rows) {
        return Cursor.of(rows, () -> {
            FileRow row = rows.next();
            if (row == null || row.problem() != null) {
                return row;
            }
            Optional<String> taken = row.names().stream()
                    .filter(own -> names.stream().anyMatch(own::equalsIgnoreCase))
                    .findFirst();
            if (taken.isPresent()) {
                throw new IOException(
                        "it has a column %s of its own. Give the one in files another name".formatted(taken.get()));
            }
            List<@Nullable Cell> cells = new ArrayList<>();
            values.forEach(value -> cells.add(new Cell.Text(value, Cell.Origin.TYPED)));
            cells.addAll(row.cells());
            return new FileRow(row.number(), row.line(), after(row.names()), cells, row.operation(), null, row.raw());
        });
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        return extended(inner.rows());
    }

    @Override
    public Cursor<FileRow> rows(List<Long> numbers) throws IOException {
        return extended(inner.rows(numbers));
    }

    @Override
    public Optional<List<String>> header() {
        return inner.header().map(this::after);
    }

    @Override
    public boolean mayGroupWithPoints() {
        return inner.mayGroupWithPoints();
    }

    @Override
    public boolean endsWithinLine() {
        return inner.endsWithinLine();
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch, boolean padded) throws IOException {
        List<Column> added = IntStream.range(0, names.size())
                .mapToObj(i -> new Column("p" + i, Scalar.STRING))
                .toList();
        String constants = IntStream.range(0, names.size())
                .mapToObj(i -> Sql.text(values.get(i)) + " AS p" + i)
                .collect(joining(", "));
        return inner.bulk(scratch, padded)
                .map(bulk -> new Bulk(
                        new Relation(
                                "SELECT %s, * FROM %s"
                                        .formatted(constants, bulk.rows().from()),
                                new Schema(added).plus(bulk.rows().schema().columns())),
                        after(bulk.names()),
                        bulk.origin(),
                        bulk.bare(),
                        bulk.odd(),
                        bulk.operation()));
    }
}
