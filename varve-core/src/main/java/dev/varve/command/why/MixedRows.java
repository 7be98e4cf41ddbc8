package dev.varve.command.why;

import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.Partition;
import dev.varve.lake.table.Rename;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.project.Archives;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Unites parts that come from two versions of a table and from computations, in the columns that the table would have had then.
 *
 * @param results gives what a computation has come to
 */
record MixedRows(QueryContext context, Function<Computation, QualityChecks.CheckedRows> results) {
    /** @param hasLaterColumns whether to start from the later version's columns. Those that a part brings count in any case */
    Relation of(TableChange table, List<Part> parts, boolean hasLaterColumns) {
        TableVersion base = hasLaterColumns || !table.before().state().exists() ? table.after() : table.before();
        return of(table, parts, base.state().schema(), hasLaterColumns);
    }

    /** Returns the rows under today's names, with null for the columns that only the other side has, so that one measure fits all steps. */
    Relation withAllColumns(TableChange table, List<Part> parts) {
        Schema before = Relation.empty(table.before().state().schema())
                .renaming(renames(table, true))
                .schema();
        Relation rows =
                of(table, parts, before.plus(table.after().state().schema().columns()), true);
        boolean ofSlices = table.isHistory()
                && parts.stream().noneMatch(part -> part.slice().isWhole());
        return ofSlices && !parts.isEmpty() ? rows.only(name -> !Scd2Sql.isValidity(name)) : rows;
    }

    private Relation of(TableChange table, List<Part> parts, Schema base, boolean hasLaterNames) {
        Map<String, List<String>> renames = renames(table, hasLaterNames);
        List<Relation> pieces = new ArrayList<>();
        Schema columns = base;
        for (List<Part> run : runs(parts)) {
            Relation piece = of(run).renaming(renames);
            pieces.add(piece);
            if (!(run.get(0) instanceof Part.Stored stored && stored.version().equals(table.before()))) {
                columns =
                        bringing(columns, piece.schema(), table.after().state().schema(), pieces.size() == 1);
            }
        }
        Schema target = columns;
        return pieces.isEmpty()
                ? Relation.empty(target)
                : new Relation(
                        Sql.union(pieces.stream()
                                .map(piece -> piece.as(target).select())
                                .toList()),
                        target);
    }

    /** A part's types replace those that stand. Where parts disagree, the later version decides, since a column only ever widens. */
    private static Schema bringing(Schema columns, Schema brought, Schema later, boolean isFirst) {
        return new Schema(columns.plus(brought.columns()).columns().stream()
                .map(column -> brought.column(column.name())
                        .filter(own -> isFirst
                                || later.type(own.name()).equals(Optional.of(own.type()))
                                || !later.type(own.name()).equals(Optional.of(column.type())))
                        .orElse(column))
                .toList());
    }

    /** Returns for each renamed column its name on one side, and the name that it has on the other. */
    private static Map<String, List<String>> renames(TableChange table, boolean toLater) {
        Map<String, List<String>> renames = new HashMap<>();
        Rename.ofColumns(table.after().stored()).forEach((from, to) -> {
            if (table.before().state().schema().has(from)) {
                renames.put(toLater ? to : from, List.of(toLater ? from : to));
            }
        });
        return renames;
    }

    /** Groups the neighbours that one scan can read. They stay in order, since a query may depend on that. */
    private List<List<Part>> runs(List<Part> parts) {
        List<List<Part>> runs = new ArrayList<>();
        Object last = List.of();
        for (Part part : parts) {
            Object origin = originOf(part);
            if (!origin.equals(last)) {
                runs.add(new ArrayList<>());
            }
            runs.get(runs.size() - 1).add(part);
            last = origin;
        }
        return runs;
    }

    private Object originOf(Part part) {
        if (part instanceof Part.Stored stored) {
            return stored.files().isEmpty() && stored.version().layout() == SliceLayout.PARTITIONS
                    ? stored.version()
                    : stored;
        }
        return List.of(part.slice().grain(), columnsOf((Part.Computed) part));
    }

    private Schema columnsOf(Part.Computed part) {
        return part.ofRejects()
                ? SystemColumns.REJECTS
                : results.apply(part.from()).rows().schema();
    }

    Relation of(Part part) {
        return of(List.of(part));
    }

    private Relation of(List<Part> run) {
        Relation rows = context.session().scan(scan(run));
        if (!(run.get(0) instanceof Part.Stored stored)) {
            return rows;
        }
        Slice slice = stored.slice();
        if (!stored.version().layout().storedAs(slice).equals(slice)) {
            return Scd2Sql.at(slice, rows).with(slice.grain().column().orElseThrow(), Sql.literal(slice));
        }
        return stored.files().map(Archives::cameIn).map(rows::where).orElse(rows);
    }

    /** Returns the files of parts that have one origin. */
    Scan scan(List<Part> run) {
        if (run.get(0) instanceof Part.Stored first) {
            TableVersion version = first.version();
            return version.moment()
                    .catalog()
                    .scan(
                            version.stored(),
                            run.stream()
                                    .flatMap(part -> version.files(part.slice()).stream())
                                    .toList());
        }
        List<Column> slice = run.get(0).slice().grain().column().stream().toList();
        List<Scan.File> files = new ArrayList<>();
        for (Part part : run) {
            Part.Computed computed = (Part.Computed) part;
            QualityChecks.CheckedRows result = results.apply(computed.from());
            (computed.ofRejects() ? result.rejects() : List.of(result.rows()))
                    .forEach(output -> output.files()
                            .forEach(file -> files.add(new Scan.File(
                                    file, Partition.of(part.slice()).values()))));
        }
        return new Scan(
                columnsOf((Part.Computed) run.get(0)).plus(slice),
                slice.stream().map(Column::name).toList(),
                files);
    }
}
