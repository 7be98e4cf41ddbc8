package dev.varve.pipeline.ingest.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ForkJoinTask;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Records without nested values, copied to a CSV file for the engine. DuckDB's own JSON reader cannot tell of an unknown or repeated key, a number in
 * quotes, or digits that a double loses. Here each value keeps its spelling, and a record that is unlike the first ones is marked as odd.
 */
final class FlatRecords {
    private static final int SAMPLE = 1_000;
    private static final int CHARACTERS_PER_BATCH = 1 << 18;
    private static final int LONGEST_ROW = 1 << 18;

    private enum Kind {
        TEXT,
        NUMBER,
        BOOLEAN,
        NULL,
        OTHER
    }

    private final List<String> names;
    private final List<Kind> kinds;
    private final Map<String, Integer> positions = new HashMap<>();
    private final String oddRow;

    private final Cell.Origin origin;

    private FlatRecords(Map<String, Kind> columns, Cell.Origin origin) {
        this.origin = origin;
        this.names = List.copyOf(columns.keySet());
        this.kinds = List.copyOf(columns.values());
        this.oddRow = "1" + ",".repeat(names.size()) + "\n";
        names.forEach(name -> positions.put(name, positions.size()));
    }

    /** Copies a file's rows, unless the first ones have nested values. */
    static Optional<RowFile.Bulk> bulk(RowFile file, Cell.Origin origin, Scratch scratch) throws IOException {
        Optional<FlatRecords> flat = of(file, origin);
        return flat.isEmpty() ? Optional.empty() : Optional.of(flat.get().ofRows(file, scratch));
    }

    /** Returns empty if the first records have nested values. */
    static Optional<FlatRecords> of(RowFile file, Cell.Origin origin) throws IOException {
        Map<String, Kind> columns = new LinkedHashMap<>();
        try (Cursor<FileRow> rows = file.rows()) {
            for (FileRow row = rows.next(); row != null && row.number() <= SAMPLE; row = rows.next()) {
                for (int i = 0; i < row.names().size(); i++) {
                    Cell cell = row.cells().get(i);
                    if (cell instanceof Cell.Fields || cell instanceof Cell.Items) {
                        return Optional.empty();
                    }
                    columns.merge(
                            row.names().get(i),
                            origin == Cell.Origin.FIELD ? Kind.TEXT : kindOf(cell),
                            (first, next) -> first == Kind.NULL ? next : first);
                }
            }
        }
        return columns.isEmpty() ? Optional.empty() : Optional.of(new FlatRecords(columns, origin));
    }

    private static Kind kindOf(@Nullable Cell cell) {
        if (cell instanceof Cell.Typed typed) {
            return typed.type() == Scalar.BOOLEAN ? Kind.BOOLEAN : Kind.OTHER;
        }
        return cell instanceof Cell.Text
                ? Kind.TEXT
                : cell instanceof Cell.Numeric ? Kind.NUMBER : cell == null ? Kind.NULL : Kind.OTHER;
    }

    RowFile.Bulk ofRows(RowFile file, Scratch scratch) throws IOException {
        Path copy = scratch.newFile("csv");
        try (Cursor<FileRow> rows = file.rows();
                Writer target = Files.newBufferedWriter(copy)) {
            StringBuilder csv = new StringBuilder();
            for (FileRow row = rows.next(); row != null; row = rows.next()) {
                csv.setLength(0);
                append(row.problem() == null ? new Cell.Fields(row.names(), row.cells()) : null, csv);
                target.append(csv);
            }
        }
        return query(copy);
    }

    /** Lines can be parsed apart from each other, so all cores do that. */
    RowFile.Bulk ofLines(TextFile text, Scratch scratch) throws IOException {
        Path copy = scratch.newFile("csv");
        try (LineReader lines = new LineReader(text.reader());
                OutputStream target = Files.newOutputStream(copy)) {
            Deque<ForkJoinTask<byte[]>> started = new ArrayDeque<>();
            for (List<String> batch = batch(lines); !batch.isEmpty() || !started.isEmpty(); batch = batch(lines)) {
                List<String> some = batch;
                if (!some.isEmpty()) {
                    started.add(ForkJoinTask.adapt(() -> csvOf(some)).fork());
                }
                if (some.isEmpty() || started.size() > 2 * Runtime.getRuntime().availableProcessors()) {
                    if (!started.element().isDone() && started.getLast().tryUnfork()) {
                        started.getLast().quietlyInvoke();
                    }
                    target.write(started.remove().join());
                }
            }
        }
        return query(copy);
    }

    private static List<String> batch(LineReader lines) throws IOException {
        List<String> batch = new ArrayList<>();
        for (long length = 0; length < CHARACTERS_PER_BATCH; ) {
            String line = lines.next();
            if (line == null) {
                break;
            }
            batch.add(line);
            length += line.length();
        }
        return batch;
    }

    private byte[] csvOf(List<String> lines) {
        StringBuilder csv = new StringBuilder(CHARACTERS_PER_BATCH);
        for (String line : lines) {
            try {
                append(JsonFile.parse(line), csv);
            } catch (IOException e) {
                csv.append(oddRow);
            }
        }
        return csv.toString().getBytes(UTF_8);
    }

    private void append(@Nullable Cell record, StringBuilder csv) {
        @Nullable Cell[] cells = record instanceof Cell.Fields fields ? arranged(fields) : null;
        if (cells == null) {
            csv.append(oddRow);
            return;
        }
        int start = csv.length();
        csv.append('0');
        for (Cell cell : cells) {
            csv.append(',');
            if (cell instanceof Cell.Text text) {
                csv.append('"').append(text.text().replace("\"", "\"\"")).append('"');
            } else {
                csv.append(Cell.textOf(cell));
            }
        }
        csv.append('\n');
        if (csv.length() - start > LONGEST_ROW) {
            csv.replace(start, csv.length(), oddRow);
        }
    }

    /** Returns a record's values in the order of the columns, or null if it is odd. */
    private @Nullable Cell @Nullable [] arranged(Cell.Fields record) {
        @Nullable Cell[] cells = new Cell[names.size()];
        boolean[] seen = new boolean[names.size()];
        for (int i = 0; i < record.names().size(); i++) {
            String name = record.names().get(i);
            int position = i < names.size() && names.get(i).equals(name) ? i : positions.getOrDefault(name, -1);
            Cell cell = record.values().get(i);
            Kind kind = kindOf(cell);
            if (position < 0
                    || seen[position]
                    || kind == Kind.OTHER
                    || (kind != Kind.NULL && kind != kinds.get(position))) {
                return null;
            }
            seen[position] = true;
            cells[position] = cell;
        }
        return cells;
    }

    private RowFile.Bulk query(Path copy) {
        Schema schema = new Schema(IntStream.range(0, names.size())
                .mapToObj(i -> new Column("c" + i, Scalar.STRING))
                .toList());
        String select = """
                SELECT * FROM read_csv(%s, auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\\n', comment = '',
                allow_quoted_nulls = false, compression = 'none', strict_mode = true, hive_partitioning = false, columns = {odd: 'BOOLEAN', %s})""".formatted(
                Sql.path(copy),
                schema.names().stream().map(name -> name + ": 'VARCHAR'").collect(joining(", ")));
        Set<String> bare = IntStream.range(0, names.size())
                .filter(i -> kinds.get(i) != Kind.TEXT)
                .mapToObj(i -> "c" + i)
                .collect(toSet());
        return new RowFile.Bulk(new Relation(select, schema), names, origin, bare, "odd", Optional.empty());
    }
}
