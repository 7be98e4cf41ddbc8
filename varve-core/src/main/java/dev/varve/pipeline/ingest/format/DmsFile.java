package dev.varve.pipeline.ingest.format;

import dev.varve.lake.storage.Scratch;
import dev.varve.project.changelog.DmsFormat;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The output of AWS DMS: rows that begin with their operation, which a full load may leave out. */
record DmsFile(RowFile inner, String name) implements RowFile {
    private static boolean leads(List<String> names) {
        return !names.isEmpty() && names.get(0).equalsIgnoreCase(HeaderlessLayouts.OPERATION);
    }

    private static <T extends @Nullable Object> List<T> rest(List<T> all) {
        return all.subList(1, all.size());
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        return changes(inner.rows());
    }

    @Override
    public Cursor<FileRow> rows(List<Long> numbers) throws IOException {
        return changes(inner.rows(numbers));
    }

    private Cursor<FileRow> changes(Cursor<FileRow> rows) {
        return Cursor.of(rows, () -> {
            FileRow row = rows.next();
            return row == null || row.problem() != null ? row : change(row);
        });
    }

    private FileRow change(FileRow row) {
        if (leads(row.names())) {
            String operation = Cell.textOf(row.cells().get(0));
            return new FileRow(
                    row.number(),
                    row.line(),
                    rest(row.names()),
                    rest(row.cells()),
                    operation.isEmpty() && new DmsFormat().isFullLoad(name) ? "I" : operation,
                    null,
                    row.raw());
        }
        return new DmsFormat().isFullLoad(name)
                ? new FileRow(row.number(), row.line(), row.names(), row.cells(), "I", null, row.raw())
                : FileRow.bad(
                        row.number(),
                        row.line(),
                        "its header does not begin with Op. For files without a header, list their columns under layouts.",
                        row.raw());
    }

    @Override
    public Optional<List<String>> header() {
        return inner.header().map(names -> leads(names) ? rest(names) : names);
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch, boolean padded) throws IOException {
        return inner.bulk(scratch, padded)
                .filter(bulk -> leads(bulk.names()) || new DmsFormat().isFullLoad(name))
                .map(bulk -> {
                    if (!leads(bulk.names())) {
                        return new Bulk(
                                bulk.rows(), bulk.names(), bulk.origin(), bulk.bare(), bulk.odd(), Optional.of("'I'"));
                    }
                    List<Column> columns = bulk.rows().schema().columns();
                    return new Bulk(
                            new Relation(bulk.rows().select(), new Schema(rest(columns))),
                            rest(bulk.names()),
                            bulk.origin(),
                            bulk.bare(),
                            bulk.odd(),
                            Optional.of(Sql.name(columns.get(0).name())));
                });
    }

    @Override
    public boolean endsWithinLine() {
        return inner.endsWithinLine();
    }
}
