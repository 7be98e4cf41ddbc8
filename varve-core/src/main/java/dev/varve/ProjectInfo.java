package dev.varve;

import static dev.varve.VarveException.translating;

import dev.varve.command.publish.Publisher;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.project.FileLine;
import dev.varve.project.Grants;
import dev.varve.project.Labels;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.net.URI;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Month;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A project as it was read at one moment. Get one from {@link Varve#project}. */
public final class ProjectInfo {
    /**
     * An entry of {@code jobs}.
     *
     * @param place its file and line
     * @param retryAfter a length of time as settings write it, such as {@code 1m}
     * @param alertOn any of {@code failed}, {@code blocked}, {@code overdue} and {@code rejects}
     * @param alertFormat {@code json}, {@code slack}, {@code teams} or {@code google_chat}
     * @param publish the targets that it publishes after a run without a failure
     */
    public record Job(
            String name,
            String place,
            String cron,
            List<String> select,
            int retries,
            String retryAfter,
            @Nullable URI onFailure,
            List<String> alertOn,
            String alertFormat,
            List<String> publish) {

        /** Without the address, which may be a secret. */
        @Override
        public String toString() {
            return name;
        }
    }

    /**
     * An entry of {@code shares}.
     *
     * @param place its file and line
     * @param tokens by recipient
     */
    public record Share(String name, String place, List<String> tables, Map<String, String> tokens) {
        /** Without the tokens. */
        @Override
        public String toString() {
            return name;
        }
    }

    /**
     * An entry of {@code readers}.
     *
     * @param place its file and line
     * @param tables names and patterns, as {@link SqlRequest#granting} takes them
     */
    public record Reader(String name, String place, String password, List<String> tables) {
        /** Without the password. */
        @Override
        public String toString() {
            return name;
        }
    }

    /**
     * What the project says of a table or a view.
     *
     * @param place its file and line
     * @param query a model's, with its macros and variables filled in; null for a source
     * @param columnDescriptions by column
     */
    public record Definition(
            String place, String description, @Nullable String query, Map<String, String> columnDescriptions) {}

    private final Lakehouse lakehouse;

    ProjectInfo(Lakehouse lakehouse) {
        this.lakehouse = lakehouse;
    }

    Project project() {
        return lakehouse.project();
    }

    public Path root() {
        return project().root();
    }

    public DayOfWeek weekStarts() {
        return project().calendar().weekStarts();
    }

    public Month yearStarts() {
        return project().calendar().yearStarts();
    }

    public ZoneId zone() {
        return project().zone();
    }

    public boolean isSource(String table) {
        return translating(() -> project().definitions().get(TableName.parse(table)) instanceof Source);
    }

    /** A source's or a model's {@code tags}; none for any other table. */
    public List<String> tags(String table) {
        return labels(table).tags();
    }

    /** A source's or a model's {@code owner}, which is also that of its rejects. */
    public Optional<String> owner(String table) {
        return labels(table).owner();
    }

    private Labels labels(String table) {
        return translating(() -> project()
                .definition(TableName.parse(table).owner())
                .map(TableDefinition::labels)
                .orElse(Labels.NONE));
    }

    /** The other tables and views that a table's query or its checks name. */
    public List<String> inputs(String table) {
        return translating(() -> project()
                .definition(TableName.parse(table))
                .map(reader -> names(reader.references().keySet()))
                .orElse(List.of()));
    }

    /** Returns a table's definition, or empty if the project has none. */
    public Optional<Definition> definition(String table) {
        return translating(() -> project()
                .definition(TableName.parse(table))
                .map(found -> new Definition(
                        found.place().toString(),
                        found.rules().description(),
                        found instanceof Model model ? model.query().text().strip() : null,
                        found.rules().columnDescriptions())));
    }

    /** The tables and views whose query or checks name a table. */
    public List<String> readers(String table) {
        return translating(() -> {
            TableName name = TableName.parse(table);
            return names(project().definitions().values().stream()
                    .filter(reader -> reader.references().containsKey(name))
                    .map(TableDefinition::name)
                    .sorted()
                    .toList());
        });
    }

    /** The sources and models that a run with these selectors would take. */
    public List<String> select(List<String> selectors) {
        return translating(() -> names(new TreeSet<>(Selectors.select(project(), selectors))));
    }

    /** Refuses a request that is wrong whatever the lake holds. */
    public void check(RunRequest request) {
        translating(() -> request.spec().check(project()));
    }

    /** Only this call, {@link #shares} and {@link #readers} need the secrets that those settings name. */
    public List<Job> jobs() {
        return translating(() -> inProduction(project().serving().jobs()).stream()
                .map(job -> new Job(
                        job.name(),
                        job.place().toString(),
                        job.cron(),
                        job.select(),
                        job.retries(),
                        job.retryAfter().toString(),
                        job.onFailure().orElse(null),
                        job.alertOn(),
                        Words.of(job.alertFormat()),
                        job.publish()))
                .toList());
    }

    /** It refuses a share of a view, or of a table that neither exists nor will. */
    public List<Share> shares() {
        return translating(() -> inProduction(project().serving().shares()).stream()
                .map(share -> {
                    List<TableName> tables = share.tables().stream()
                            .map(project()::renamed)
                            .distinct()
                            .toList();
                    tables.forEach(table -> lakehouse.read().tables().requireStorable(table, share.place()));
                    return new Share(share.name(), share.place().toString(), names(tables), share.tokens());
                })
                .toList());
    }

    /** It refuses a name or a pattern that no table or view has. A table that has been renamed is granted under its new name. */
    public List<Reader> readers() {
        return translating(() -> {
            Set<TableName> tables = new TreeSet<>(lakehouse.read().tables().all());
            project().definitions().values().stream()
                    .filter(TableDefinition::quarantines)
                    .forEach(definition -> tables.add(definition.name().rejects()));
            return project().serving().readers().get().stream()
                    .map(reader -> new Reader(
                            reader.name(),
                            reader.place().toString(),
                            reader.password(),
                            reader.tables().stream()
                                    .map(pattern -> granted(pattern, tables, reader.place()))
                                    .toList()))
                    .toList();
        });
    }

    private String granted(String given, Set<TableName> tables, FileLine place) {
        String pattern = TableName.tryParse(given)
                .map(table -> project().renamed(table).toString())
                .orElse(given);
        if (tables.stream().noneMatch(new Grants(List.of(pattern), false)::cover)) {
            throw place.error("there is no table " + pattern + "." + Words.suggestOrList(pattern, tables));
        }
        return pattern;
    }

    /** Refuses names that are not under {@code publish}, and targets that are wrong. */
    public void checkTargets(List<String> targets) {
        translating(() -> Publisher.select(
                lakehouse.requireProduction("Tables are published").read(), targets));
    }

    /** An environment has no jobs, and shares nothing. */
    private <T> List<T> inProduction(Supplier<List<T>> settings) {
        return lakehouse instanceof ProductionLake ? settings.get() : List.of();
    }

    private static List<String> names(Collection<TableName> tables) {
        return tables.stream().map(TableName::toString).toList();
    }
}
