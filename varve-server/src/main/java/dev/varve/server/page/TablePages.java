package dev.varve.server.page;

import static java.util.Objects.requireNonNullElse;

import dev.varve.ColumnInfo;
import dev.varve.ProjectInfo;
import dev.varve.QueryResult;
import dev.varve.SliceInfo;
import dev.varve.TableInfo;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.server.Queries;
import dev.varve.server.StatusCache;
import dev.varve.server.view.Calendar;
import dev.varve.server.view.Charts;
import dev.varve.server.view.Neighbours;
import dev.varve.server.view.Rejects;
import dev.varve.server.view.TableView;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;

/** A table's page, and those of its rejects and its columns. */
public record TablePages(Site site, StatusCache statuses, Queries queries, Charts charts) {
    private static final int LATEST_VERSIONS = 12;

    public void addTo(RoutesConfig routes) {
        routes.get("/tables/{table}", site.signedIn(this::table));
        routes.get("/tables/{table}/rejects", site.signedIn(this::rejects));
        routes.get("/tables/{table}/column", site.signedIn(this::column));
    }

    private void table(Context context) {
        TableView table = site.table(context, statuses);
        Varve varve = site.project().varve();
        ProjectInfo project = site.info();
        NavigableMap<Slice, SliceInfo> receipts = table.receipts(varve);
        Optional<TableInfo> info = table.exists() ? Optional.of(varve.describe(table.name())) : Optional.empty();
        Optional<ProjectInfo.Definition> definition = project.definition(table.name());
        Optional<String> at = Site.field(context, "at");
        Optional<String> summed = Site.field(context, "sum").filter(Charts.numbersOf(info)::contains);
        site.show(
                context,
                "table",
                Map.of(
                        "table",
                        table,
                        "calendar",
                        Calendar.of(
                                table,
                                receipts,
                                Site.number(context, "page").orElse(0),
                                at.flatMap(text -> Calendar.nearest(table, Calendar.timeOf(text)))),
                        "typed",
                        Map.of("at", at.orElse(""), "sum", summed.orElse("")),
                        "plot",
                        charts.of(table, receipts, summed, varve),
                        "info",
                        info,
                        "definition",
                        definition,
                        "columns",
                        columns(
                                table,
                                info,
                                definition
                                        .map(ProjectInfo.Definition::columnDescriptions)
                                        .orElse(Map.of())),
                        "neighbours",
                        Neighbours.of(table.name(), statuses.tables(), project),
                        "history",
                        info.map(stored -> varve.log(table.name())
                                        .historyWhile(entry -> entry.version() > stored.version() - LATEST_VERSIONS))
                                .orElse(List.of())));
    }

    /** The project's descriptions count before the stored ones, which only follow with the next run. */
    private List<ColumnInfo> columns(TableView table, Optional<TableInfo> info, Map<String, String> descriptions) {
        List<ColumnInfo> known =
                info.map(TableInfo::columns).orElseGet(() -> table.isView() ? ofView(table.name()) : List.of());
        return known.isEmpty()
                ? descriptions.entrySet().stream()
                        .map(column -> new ColumnInfo(column.getKey(), "", column.getValue()))
                        .toList()
                : known.stream()
                        .map(column -> new ColumnInfo(
                                column.name(),
                                column.type(),
                                descriptions.getOrDefault(column.name(), column.description())))
                        .toList();
    }

    private List<ColumnInfo> ofView(String view) {
        try {
            return queries.run(
                    "SELECT * FROM " + Sql.name(TableName.parse(view)) + " LIMIT 0",
                    Optional.empty(),
                    List.of(),
                    QueryResult::columns);
        } catch (VarveException e) {
            // Its inputs have yet to be built, which the page shows.
            return List.of();
        }
    }

    private void rejects(Context context) {
        site.show(
                context,
                "rejects",
                Map.of(
                        "rejects",
                        Rejects.of(
                                site.table(context, statuses),
                                Site.field(context, "slice").map(Slice::stored),
                                Site.number(context, "skip").orElse(0),
                                queries,
                                site.info().zone())));
    }

    private void column(Context context) {
        TableView table = site.table(context, statuses);
        String column = requireNonNullElse(context.queryParam("name"), "");
        Varve varve = site.project().varve();
        site.show(
                context,
                "column",
                queries.inTurn(() -> Map.of(
                        "inputs",
                        varve.columnInputs(table.name(), column),
                        "readers",
                        table.isView() ? Optional.empty() : Optional.of(varve.columnReaders(table.name(), column)))));
    }
}
