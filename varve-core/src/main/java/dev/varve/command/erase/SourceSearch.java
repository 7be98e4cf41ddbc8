package dev.varve.command.erase;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.load.ErasedValues;
import dev.varve.project.Archives;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Looks for a value in every file that a source has, in any version, and adds it and its keys to what is erased.
 *
 * @param files the landing files whose rows or rejects go
 * @param otherValues what the keys that go have had in the value's column besides
 * @param spellings the values that stay, and differ from it only in case or spaces
 */
record SourceSearch(String hash, Column column, Set<String> files, List<String> otherValues, List<String> spellings) {
    /** A key with more values than this is probably no person, but a shop or a device that many have used. */
    private static final int MOST_OTHER_VALUES = 10;

    private static final int MOST_SHOWN = 100;

    static SourceSearch of(ErasureRequest request, Source source, ErasedValues erased, QueryContext context) {
        Schema schema = context.catalog().snapshot(source.name()).schema();
        Column column = schema.data()
                .column(source.intake().columnFor(request.column()))
                .filter(found -> !found.type().isNested())
                .orElseThrow(() -> new UserError("%s has no plain column %s.%s"
                        .formatted(
                                source.name(),
                                request.column(),
                                Words.suggestOrList(
                                        request.column(), schema.data().names()))));
        String name = Sql.name(column.name());
        Relation given = new Relation(
                        "SELECT " + Sql.text(request.value()) + " AS " + name,
                        Schema.of(new Column(column.name(), Scalar.STRING)))
                .as(Schema.of(column));
        Optional<ErasedValues.Reach> reach;
        String hash;
        try {
            // The same command finishes an erase that was cut short.
            reach = request.reach().or(() -> erased.reachOf(context.session(), given));
            hash = erased.add(context.session(), given, List.of(column.name()), reach.orElse(ErasedValues.Reach.KEY))
                    .get(0);
        } catch (QueryFailure e) {
            throw new UserError(
                    "%s is a %s, and %s is not one. Write the value as varve sql shows it."
                            .formatted(column.name(), column.type(), Words.quote(request.value())),
                    e);
        }
        List<String> key = source.rules().key();
        List<String> searched = Stream.of(erased.columns(), key, List.of(SystemColumns.FILE.name()))
                .flatMap(List::stream)
                .toList();
        // It is asked several questions, and may lie in thousands of files.
        ParquetOutput gathered = context.write(everything(source.name(), schema.filter(searched::contains), context));
        Relation all = context.scan(gathered);
        List<String> others = List.of();
        if (!key.isEmpty()) {
            Relation ofKeys = all.matching(all.matching(given, List.of(column.name())), key);
            others = reach.equals(Optional.of(ErasedValues.Reach.VALUE))
                    ? others
                    : distinct(ofKeys.without(given, List.of(column.name())), name, context);
            if (others.size() > MOST_OTHER_VALUES && reach.isEmpty()) {
                throw new Failure(
                        "Nothing was erased. The rows that have this value share their keys with rows that have other values in %s: %s. Give --by-value to erase only the rows that have the value, or --by-key to erase all rows of those keys."
                                .formatted(column.name(), Words.list(others)));
            }
            erased.add(context.session(), erased.takingKeys(all), key, ErasedValues.Reach.KEY);
        }
        Set<String> files = new TreeSet<>();
        Stream.of(
                        all.where(erased.matches(all.schema())),
                        everything(source.name().rejects(), SystemColumns.REJECTS, context)
                                .where(erased.mentioned()))
                .forEach(rows -> context.session()
                        .query("SELECT DISTINCT _file FROM " + rows.from())
                        .forEach(row -> files.add(Archives.landed(row.text(0)))));
        List<String> spellings = column.type() != Scalar.STRING
                ? List.of()
                : distinct(
                        all.where("%s = %s AND NOT %s"
                                .formatted(
                                        loosely(name),
                                        loosely(Sql.text(request.value())),
                                        erased.matches(all.schema()))),
                        name,
                        context);
        gathered.discard();
        return new SourceSearch(hash, column, files, others, spellings);
    }

    private static String loosely(String text) {
        return "regexp_replace(lower(%s), '[\\s\\pZ]', '', 'g')".formatted(text);
    }

    private static List<String> distinct(Relation rows, String column, QueryContext context) {
        return context
                .session()
                .query("SELECT DISTINCT CAST(%s AS VARCHAR) FROM %s WHERE %1$s IS NOT NULL ORDER BY 1 LIMIT %s"
                        .formatted(column, rows.from(), MOST_SHOWN))
                .stream()
                .map(row -> row.text(0))
                .toList();
    }

    /** Reads every Parquet file of a table, of any version. A value that does not fit today's type reads as null, since it cannot be the one to erase. */
    private static Relation everything(TableName table, Schema columns, QueryContext context) {
        TableFolder folder = context.catalog().folder(table);
        Relation texts = context.session()
                .scan(new Scan(
                        columns.mapTypes(type -> Scalar.STRING),
                        List.of(),
                        folder.dataFiles().stream()
                                .map(file -> new Scan.File(folder.locate(file.key()), Map.of()))
                                .toList()));
        return new Relation(
                columns.columns().stream()
                        .map(column -> "TRY_CAST(%s AS %s) AS %1$s"
                                .formatted(Sql.name(column.name()), Sql.type(column.type())))
                        .collect(joining(", ", "SELECT ", " FROM " + texts.from())),
                columns);
    }
}
