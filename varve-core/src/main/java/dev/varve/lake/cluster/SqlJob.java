package dev.varve.lake.cluster;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Location;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * One statement of a {@link SplitSession}, as the executors run it.
 *
 * @param scans by their numbers. Those that are read in parts have no files here
 * @param target none for a query
 */
record SqlJob(
        String select,
        List<Definition> definitions,
        String mark,
        Map<Integer, Scans.Entry> scans,
        Optional<Target> target)
        implements Job<SqlJob.Part, SqlJob.Result> {
    /** @param view none for a macro */
    record Definition(Optional<TableName> view, String sql) {}

    record Target(Schema schema, Location folder) {}

    /** Some files of one scan. The other scans that are read in parts are then empty. */
    record Part(int scan, List<Scan.File> files) {
        static final Part ALL = new Part(-1, List.of());
    }

    record Result(List<Row> rows, Optional<ParquetOutput> written) {}

    @Override
    public Result run(Part part, TaskContext context) {
        EmbeddedSession session = context.session();
        Map<Integer, String> selects = new HashMap<>();
        scans.forEach((number, entry) ->
                selects.put(number, (number == part.scan ? entry.withFiles(part.files) : entry).select(session)));
        UnaryOperator<String> filled = sql -> Scans.fill(mark, sql, number -> requireNonNull(selects.get(number)));
        for (Definition definition : definitions) {
            definition.view.ifPresentOrElse(
                    view -> session.define(view, filled.apply(definition.sql)),
                    () -> session.defineMacro(definition.sql));
        }
        if (target.isEmpty()) {
            return new Result(session.query(filled.apply(select)), Optional.empty());
        }
        ParquetOutput written =
                session.write(new Relation(filled.apply(select), target.get().schema), context.scratch());
        return new Result(List.of(), Optional.of(context.share(written, target.get().folder)));
    }
}
