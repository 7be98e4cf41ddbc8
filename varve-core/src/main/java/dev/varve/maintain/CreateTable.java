package dev.varve.maintain;

import dev.varve.engine.Session;
import dev.varve.table.Commit;
import dev.varve.table.TableDefinition;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Failure;
import dev.varve.value.Mistake;
import dev.varve.value.Relation;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** {@code CREATE [OR REPLACE] TABLE [IF NOT EXISTS] name [(column type, …)] [PARTITIONED BY (…)] [TBLPROPERTIES (…)] [AS query]}. */
record CreateTable(
        TableName table,
        IfExists ifExists,
        Map<String, String> columns,
        List<String> partitionBy,
        Map<String, String> properties,
        Optional<String> query)
        implements Statement {
    enum IfExists {
        FAIL,
        REPLACE,
        SKIP
    }

    static CreateTable parse(Tokens tokens) {
        boolean replace = tokens.take("or", "replace");
        tokens.expect("table");
        IfExists ifExists =
                tokens.take("if", "not", "exists") ? IfExists.SKIP : replace ? IfExists.REPLACE : IfExists.FAIL;
        TableName table = tokens.table();
        Map<String, String> columns = new LinkedHashMap<>();
        // As in Hive, a partition column may be given its type where it is listed.
        Supplier<String> column = () -> {
            String name = tokens.name();
            if (!tokens.sees(",") && !tokens.sees(")") && columns.put(name, tokens.type()) != null) {
                throw new Mistake("The column " + name + " is given twice.");
            }
            return name;
        };
        if (tokens.sees("(") && tokens.list(column).size() > columns.size()) {
            throw new Mistake("Give each column a type, such as (id long, name string).");
        }
        tokens.take("using", "delta");
        List<String> partitionBy = tokens.take("partitioned", "by") ? tokens.list(column) : List.of();
        Map<String, String> properties = tokens.take("tblproperties") ? AlterTable.properties(tokens) : Map.of();
        Optional<String> query = tokens.take("as") ? Optional.of(tokens.rest()) : Optional.empty();
        if (query.isEmpty() && columns.isEmpty()) {
            throw tokens.wrong("a list of columns, or AS and a query");
        }
        tokens.expectEnd();
        return new CreateTable(table, ifExists, columns, partitionBy, properties, query);
    }

    @Override
    public boolean needsTable() {
        return false;
    }

    @Override
    public Effect run(Workbench bench, TableSnapshot stored) {
        if (stored.exists() && ifExists == IfExists.FAIL) {
            throw new Failure(table + " exists already. Use CREATE OR REPLACE TABLE, or INSERT.");
        }
        if (stored.exists() && ifExists == IfExists.SKIP) {
            return new Effect("CREATE TABLE", table, stored.version(), 0);
        }
        Schema declared = new Schema(columns.entrySet().stream()
                .map(column -> new Column(column.getKey(), type(bench.session(), column.getValue())))
                .toList());
        if (declared.hasZonelessTimes()) {
            bench.embedded().keepZonelessTimes();
        }
        Relation given = query.map(bench.session()::prepare)
                .orElseGet(() -> bench.session().prepare(Sql.nothing(declared)));
        Relation rows = (declared.columns().isEmpty()
                        ? given
                        : Insert.byPosition(given, declared).as(declared))
                .storable();
        TableDefinition definition = AlterTable.checked(
                new TableDefinition(rows.schema(), rows.schema().spell(partitionBy), properties, ""));
        List<Portion> portions = bench.arrange(bench.write(rows), definition.partitionColumns(), List.of());
        String operation =
                (stored.exists() ? "REPLACE TABLE" : "CREATE TABLE") + (query.isPresent() ? " AS SELECT" : "");
        Commit commit = new Reshape(bench, stored, Map.of())
                .apply(new Commit(stored, operation).forgetLoads(), definition, List.of(), portions);
        return new Effect(operation, table, bench.lake().commit(commit).version(), Portion.rows(portions));
    }

    /** As {@code describe} spells it, or as the engine does. */
    private static ColumnType type(Session session, String text) {
        if (text.matches("(?is).*\\b(not\\s+null|primary|unique|default|references|check)\\b.*")) {
            throw new Mistake(
                    Words.quote(text)
                            + " has a constraint, and a free table keeps none. To enforce one, write a model with key or expect.");
        }
        try {
            return ColumnType.parse(text).stored();
        } catch (Mistake e) {
            return session.prepare("SELECT CAST(NULL AS " + text + ")")
                    .schema()
                    .columns()
                    .get(0)
                    .type();
        }
    }
}
