package dev.varve.command.inspect;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.command.query.QueriedLake;
import dev.varve.command.query.QueryTables;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.commit.RowDiff;
import dev.varve.pipeline.ingest.BadRowFailure;
import dev.varve.pipeline.ingest.Delivery;
import dev.varve.pipeline.ingest.DeliveryReader;
import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Grants;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Compares a table's present rows with a file that another system has exported. The file is read as a source's would be, in the table's types.
 *
 * @param changes those that lead from the file to the table
 * @param unmatched the columns that only one side has
 */
public record ExportDiff(Relation changes, List<String> unmatched) {
    /** Two engines add floats in different orders, and so disagree in the last digits. */
    private static final String SIGNIFICANT = "%.12g";

    /** @param key none for the table's own */
    public static ExportDiff of(
            Workspace workspace,
            QueryContext context,
            TableName name,
            Path file,
            List<String> key,
            Consumer<String> warnings) {
        if (!Files.isRegularFile(file)) {
            throw new UserError(file + " is not a file.");
        }
        EmbeddedSession session = context.embedded();
        Relation all = new QueryTables(
                        new QueriedLake(workspace, List.of(), Grants.ALL),
                        session,
                        Optional.of(Slice.WHOLE)
                                .filter(any ->
                                        workspace.project().writerOf(name).isPresent()),
                        (table, text) -> warnings.accept(text))
                .with(new SqlText("FROM " + Sql.name(name)), session::prepare);
        boolean isText = Formats.isCsv(file.toString());
        Relation table = all.only(column -> !SystemColumns.includes(column));
        Schema types = table.schema().mapTypes(type -> isText && type.isNested() ? Scalar.STRING : type);
        Relation export = read(context, name, file, types);

        Schema shared = types.filter(export.schema()::has);
        if (shared.columns().isEmpty()) {
            throw new Failure("%s has the columns %s, and %s has none of them."
                    .formatted(file, Words.list(export.schema().names()), name));
        }
        key.stream().filter(column -> !shared.has(column)).forEach(column -> {
            throw new UserError("The key %s is not a column of both.%s"
                    .formatted(column, Words.suggestOrList(column, shared.names())));
        });
        List<String> identity = Optional.of(key)
                .filter(given -> !given.isEmpty())
                .or(() -> workspace.project().definition(name).map(RowDiff::keyOf))
                .map(columns -> columns.stream()
                        .filter(column -> !column.equals(SystemColumns.SLICE))
                        .toList())
                .filter(columns -> columns.stream().allMatch(shared::has))
                .map(shared::spell)
                .orElse(List.of());
        Relation changes =
                RowDiff.between(comparable(export, shared, isText), comparable(table, shared, isText), identity);
        return new ExportDiff(
                TableDiff.inOrder(changes, identity),
                Stream.concat(types.names().stream(), export.schema().names().stream())
                        .filter(column -> !shared.has(column))
                        .toList());
    }

    /** Gives each column that the table has too the table's name for it. */
    private static Relation read(QueryContext context, TableName name, Path file, Schema types) {
        IngestResult ingested;
        try {
            ingested = new DeliveryReader(context.session(), context.scratch(), context.clock())
                    .read(
                            new Delivery(
                                    Source.plain(
                                            name,
                                            types.columns().stream()
                                                    .map(column -> DeclaredColumn.typed(
                                                            ColumnNames.declared(column.name()),
                                                            Optional.of(column.type())))
                                                    .toList()),
                                    Slice.WHOLE,
                                    List.of(),
                                    Optional.empty(),
                                    FileNotes.OnDoubt.WARN,
                                    Optional::empty,
                                    Map.of(),
                                    Optional.empty()),
                            new TreeMap<>(Map.of(file.toString(), file)));
        } catch (BadRowFailure e) {
            throw new Failure(e.problem() + " The file is read in the types of " + name + ".", e);
        }
        Set<String> present = ingested.settled().stream()
                .filter(column -> column.header().isPresent())
                .map(SettledColumn::name)
                .collect(toSet());
        return context.scan(ingested.rows())
                .only(present::contains)
                .renaming(types.names().stream()
                        .filter(column -> !column.equalsIgnoreCase(ColumnNames.declared(column)))
                        .collect(toMap(column -> column, column -> List.of(ColumnNames.declared(column)))));
    }

    private static Relation comparable(Relation rows, Schema columns, boolean isText) {
        return new Relation(
                columns.columns().stream()
                        .map(column -> {
                            String value = Sql.cast(Sql.name(column.name()), column.type());
                            if (column.type() == Scalar.DOUBLE) {
                                value = Sql.cast("printf('%s', %s + 0)".formatted(SIGNIFICANT, value), Scalar.DOUBLE);
                            } else if (column.type() == Scalar.STRING && isText) {
                                value = "nullif(%s, '')".formatted(value);
                            }
                            return value + " AS " + Sql.name(column.name());
                        })
                        .collect(joining(", ", "SELECT ", " FROM " + rows.from())),
                columns);
    }
}
