package dev.varve.command.dml;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.table.BookkeepingUpdate;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * {@code INSERT INTO|OVERWRITE name [PARTITION (column = value, …)] [(columns) | BY NAME] query}.
 *
 * @param partition an expression for each fixed partition column
 */
record Insert(
        TableName table,
        boolean overwrite,
        Map<String, String> partition,
        List<String> columns,
        boolean byName,
        String query)
        implements Statement {
    static Insert parse(StatementTokens tokens) {
        boolean overwrite = tokens.take("overwrite");
        if (!tokens.take("into") && !overwrite) {
            throw tokens.wrong("INTO or OVERWRITE");
        }
        tokens.take("table");
        TableName table = tokens.table();
        Map<String, String> partition = new LinkedHashMap<>();
        if (tokens.take("partition")) {
            tokens.list(() -> {
                String column = tokens.name();
                tokens.expect("=");
                partition.put(column, tokens.textUntil(","));
                return column;
            });
        }
        return new Insert(
                table,
                overwrite,
                partition,
                tokens.seesNames() ? tokens.list(tokens::name) : List.of(),
                tokens.take("by", "name"),
                tokens.rest());
    }

    /** The rows, with the names of the target's columns. */
    static Relation byPosition(Relation rows, Schema target) {
        List<Column> given = rows.schema().columns();
        if (given.size() != target.columns().size()) {
            throw new Failure("The query gives %s, and there must be %s: %s."
                    .formatted(
                            Words.count(given.size(), "column"),
                            target.columns().size(),
                            Words.list(target.names())));
        }
        return new Relation(
                "SELECT * FROM %s AS q(%s)".formatted(rows.from(), Sql.names(target.names())),
                new Schema(IntStream.range(0, given.size())
                        .mapToObj(i ->
                                new Column(target.names().get(i), given.get(i).type()))
                        .toList()));
    }

    static Column column(TableSnapshot table, String name) {
        if (name.contains(".") && !table.schema().has(name)) {
            throw new Failure(
                    name
                            + " is not a whole column. To change a struct's field, set the struct: s = struct_update(s, a := 7).");
        }
        return table.schema()
                .column(name)
                .orElseThrow(() -> new Failure("%s has no column %s.%s"
                        .formatted(
                                table.name(),
                                name,
                                Words.suggestOrList(name, table.schema().names()))));
    }

    @Override
    public Effect run(WriteSession writer, QueryContext context, TableSnapshot stored) {
        List<String> partitionColumns = stored.metadata().partitionColumns();
        List<String> fixed = partition.keySet().stream()
                .map(name -> column(stored, name).name())
                .toList();
        if (!partitionColumns.containsAll(fixed)) {
            throw new Failure("%s is not partitioned by %s.".formatted(table, Words.list(fixed)));
        }
        Relation given =
                byName ? context.session().prepare(query) : context.embedded().prepareForDisplay(query);
        List<String> names = byName
                ? given.schema().names()
                : columns.isEmpty()
                        ? stored.schema().filter(name -> !fixed.contains(name)).names()
                        : columns;
        Schema named =
                new Schema(names.stream().map(name -> column(stored, name)).toList());
        if (named.names().stream().distinct().count() < names.size() || !Collections.disjoint(named.names(), fixed)) {
            throw new Failure("A column is given a value twice.");
        }
        Relation rows = byPosition(given, named);
        List<DataFile> replaced = overwrite ? stored.files() : List.of();
        if (!partition.isEmpty()) {
            Relation values = context.session()
                    .prepare(partition.entrySet().stream()
                            .map(entry -> Sql.group(entry.getValue()) + " AS " + Sql.name(entry.getKey()))
                            .collect(joining(", ", "SELECT ", "")))
                    .as(stored.schema().filter(fixed::contains));
            rows = new Relation(
                    "SELECT * FROM %s, %s".formatted(rows.from(), values.from()),
                    rows.schema().plus(values.schema().columns()));
            replaced = context.filesWith(stored, replaced, all -> all.matching(values, fixed));
        }
        List<PartitionFiles> parts =
                context.arrange(context.write(rows.as(stored.schema())), partitionColumns, List.of());
        Commit commit =
                writer.begin(stored, overwrite ? "INSERT OVERWRITE" : "INSERT").remove(replaced);
        parts.forEach(part -> commit.add(part.written(), part.partition()));
        return new Effect(
                overwrite ? "INSERT OVERWRITE" : "INSERT",
                table,
                writer.commit(
                                overwrite && partition.isEmpty()
                                        ? commit.bookkeeping(BookkeepingUpdate::forgetLoads)
                                        : commit)
                        .version(),
                PartitionFiles.rows(parts));
    }
}
