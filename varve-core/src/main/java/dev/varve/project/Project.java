package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * A checked project.
 *
 * @param lake a path, as the project spells it, or an address
 * @param environments the same, of the folder that holds those
 * @param renames the new name of each table that a {@code was} names
 * @param spark the settings of its Spark, by Spark's own names
 * @param definitions each after those that it reads
 * @param text what the lake keeps of it
 *
 */
public record Project(
        Path root,
        String lake,
        String environments,
        ZoneId zone,
        BusinessCalendar calendar,
        Map<TableName, TableDefinition> definitions,
        Map<TableName, TableName> renames,
        Globals globals,
        Map<String, String> spark,
        Optional<URI> metastore,
        PythonSettings python,
        ServerSettings serving,
        Supplier<List<PublishTarget>> targets,
        Definitions text,
        UnreadModels unread) {
    public static final String FILE = "varve.yaml";

    /** The folder of the nearest {@code varve.yaml}, from this folder upwards. */
    public static Optional<Path> find(Path folder) {
        for (Path at = folder.toAbsolutePath().normalize(); at != null; at = at.getParent()) {
            if (Files.isRegularFile(at.resolve(FILE))) {
                return Optional.of(at);
            }
        }
        return Optional.empty();
    }

    static Grain grainOf(TableName table, Map<TableName, TableDefinition> definitions) {
        TableDefinition owner = definitions.get(table.owner());
        if (owner == null) {
            return Grain.WHOLE;
        }
        return table.equals(table.owner()) ? owner.tableGrain() : owner.grain();
    }

    /** Returns this project with a value for {@code $today}. */
    public Project on(LocalDate today) {
        return new Project(
                root,
                lake,
                environments,
                zone,
                calendar,
                definitions,
                renames,
                globals.on(today),
                spark,
                metastore,
                python,
                serving,
                targets,
                text,
                unread);
    }

    /** Returns this project's lake and connections, with the tables, macros and variables of another. */
    Project definedAs(Project other) {
        return new Project(
                root,
                lake,
                environments,
                other.zone,
                other.calendar,
                other.definitions,
                other.renames,
                other.globals,
                spark,
                metastore,
                python,
                serving,
                targets,
                other.text,
                other.unread);
    }

    /** Returns this project, in which some tables also answer to another name. */
    public Project withAliases(Map<TableName, TableName> tables) {
        Map<TableName, TableDefinition> all = new LinkedHashMap<>(definitions);
        tables.forEach((alias, table) -> definition(table).ifPresent(definition -> all.put(alias, definition)));
        return new Project(
                root,
                lake,
                environments,
                zone,
                calendar,
                all,
                renames,
                globals,
                spark,
                metastore,
                python,
                serving,
                targets,
                text,
                unread);
    }

    /** Returns this project with Spark on this machine, for work that has next to no rows. */
    public Project withoutCluster() {
        Map<String, String> local = new TreeMap<>(spark);
        local.remove("spark.master");
        return runningOn(local, python);
    }

    /** Returns this project, in which any Python that the lake has stored may run. */
    public Project runningStoredCode() {
        return runningOn(spark, python.runningStoredCode());
    }

    private Project runningOn(Map<String, String> otherSpark, PythonSettings otherPython) {
        return new Project(
                root,
                lake,
                environments,
                zone,
                calendar,
                definitions,
                renames,
                globals,
                otherSpark,
                metastore,
                otherPython,
                serving,
                targets,
                text,
                unread);
    }

    /** The grain of a stored table's {@code _slice}. A free table has none. */
    public Grain grainOf(TableName table) {
        return grainOf(table, definitions);
    }

    /** Returns the name that a table, or a table's rejects, has today. */
    public TableName renamed(TableName table) {
        TableName now = renames.getOrDefault(table.owner(), table.owner());
        return table.equals(table.owner()) ? now : now.rejects();
    }

    /** Returns the old names of a model's columns, by their new ones. */
    public Map<String, List<String>> formerColumns(TableName table) {
        return definition(table)
                .map(definition -> definition.rules().was().columns())
                .orElse(Map.of());
    }

    /** Returns this project, unless any of its models has a mistake. */
    public Project requireWhole() {
        if (!unread.mistakes().isEmpty()) {
            throw new UserError(unread.mistakes().get(0));
        }
        return this;
    }

    /** @throws UserError if the table's file has a mistake */
    public Optional<TableDefinition> definition(TableName table) {
        unread.refuse(table);
        return Optional.ofNullable(definitions.get(table));
    }

    /** Returns whether nothing in the project's files defines a table, or its owner. */
    public boolean lacks(TableName table) {
        return !definitions.containsKey(table.owner()) && !unread.contains(table.owner());
    }

    /** The source or model that writes this table, which may hold its rejects. */
    public Optional<TableDefinition> writerOf(TableName table) {
        return definition(table.owner()).filter(owner -> table.equals(owner.name()) || owner.quarantines());
    }

    public Optional<Model> model(TableName table) {
        return definitions.get(table) instanceof Model model ? Optional.of(model) : Optional.empty();
    }

    public Optional<Source> source(TableName table) {
        return definitions.get(table) instanceof Source source ? Optional.of(source) : Optional.empty();
    }

    public boolean isView(TableName table) {
        return definition(table).filter(TableDefinition::isView).isPresent();
    }

    /** Returns whether a table is someone else's. */
    public boolean isExternal(TableName table) {
        return definitions.get(table) instanceof ExternalTable;
    }

    public List<Source> sources() {
        return definitions.values().stream()
                .filter(Source.class::isInstance)
                .map(Source.class::cast)
                .toList();
    }

    public List<Model> models() {
        return definitions.values().stream()
                .filter(Model.class::isInstance)
                .map(Model.class::cast)
                .toList();
    }

    /** The sources and models that a table's query or its checks name. */
    public List<TableName> parents(TableName table) {
        return definition(table).stream()
                .flatMap(definition -> definition.references().keySet().stream())
                .map(TableName::owner)
                .filter(definitions::containsKey)
                .distinct()
                .toList();
    }

    /** These tables, and the stored tables that they read. */
    public Set<TableName> withInputs(Set<TableName> tables) {
        Set<TableName> all = new TreeSet<>(tables);
        definitions.values().stream()
                .filter(reader -> tables.contains(reader.name()))
                .forEach(reader -> all.addAll(reader.reads().inputs()));
        return all;
    }

    /** Returns whether a source reads the file at this path, or waits for it. */
    public boolean hasSourceOf(String path) {
        return sources().stream().flatMap(Source::patterns).anyMatch(pattern -> pattern.matches(path));
    }
}
