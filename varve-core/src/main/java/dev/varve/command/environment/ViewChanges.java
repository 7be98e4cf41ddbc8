package dev.varve.command.environment;

import dev.varve.command.query.QueriedLake;
import dev.varve.command.query.QueryTables;
import dev.varve.lake.catalog.ProjectHistory;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.Definitions;
import dev.varve.project.Grants;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares the views that an environment defines otherwise than production does. Each side is read by its own definitions, whatever project the command was given. */
final class ViewChanges {
    private final Workspace production;
    private final Workspace environment;

    private ViewChanges(Workspace production, Workspace environment) {
        this.production = production;
        this.environment = environment;
    }

    static List<TableChanges> of(
            Workspace workspace, Predicate<TableName> selected, Scratch scratch, Consumer<String> warnings) {
        ProjectHistory history = workspace.projectHistory();
        Optional<Definitions> own =
                EnvironmentCatalog.of(workspace).environment().definitions(history);
        Optional<Definitions> theirs = history.latest().flatMap(history::read);
        if (own.isEmpty() || theirs.isEmpty() || own.equals(theirs)) {
            return List.of();
        }
        Project tried =
                workspace.services().read(own.get(), workspace.project()).on(workspace.today());
        ViewChanges changes =
                new ViewChanges(workspace.definedBy(theirs.get(), workspace.today()), workspace.with(tried));
        return Stream.of(tried, changes.production.project())
                .flatMap(project -> project.models().stream())
                .filter(Model::isView)
                .map(Model::name)
                .distinct()
                .filter(view ->
                        selected.test(view) && !recipe(tried, view).equals(recipe(changes.production.project(), view)))
                // A view that has become a table is among the tables.
                .filter(view -> EnvironmentCatalog.of(workspace).fork(view).isEmpty())
                .flatMap(view -> changes.compare(view, scratch, warnings).stream())
                .toList();
    }

    private static Optional<String> recipe(Project project, TableName name) {
        return project.definitions().get(name) instanceof Model view && view.isView()
                ? Optional.of(ResolvedModel.of(project, view).recipe().hash())
                : Optional.empty();
    }

    private Optional<TableChanges> compare(TableName view, Scratch scratch, Consumer<String> warnings) {
        try {
            Optional<ParquetOutput> before = rows(production, view, scratch);
            Optional<ParquetOutput> after = rows(environment, view, scratch);
            return Optional.of(environment
                    .engines()
                    .work(
                            scratch,
                            context -> new RowChanges(
                                            context,
                                            view,
                                            List.of(),
                                            before.map(context::scan),
                                            after.map(context::scan))
                                    .find(
                                            List.of(),
                                            before.map(ParquetOutput::schema).orElse(Schema.EMPTY))));
        } catch (Failure | UserError e) {
            warnings.accept("The view %s differs, and its rows cannot be compared. %s".formatted(view, e.getMessage()));
            return Optional.empty();
        }
    }

    private static Optional<ParquetOutput> rows(Workspace side, TableName view, Scratch scratch) {
        return side.project()
                .definition(view)
                .map(any -> side.engines()
                        .work(
                                scratch,
                                context -> context.write(new QueryTables(
                                                new QueriedLake(side, List.of(), Grants.ALL),
                                                context.embedded(),
                                                Optional.empty(),
                                                (table, text) -> {})
                                        .with(
                                                new SqlText("FROM " + Sql.name(view)),
                                                context.embedded()::prepareForDisplay)
                                        .only(column -> !SystemColumns.includes(column)))));
    }
}
