package dev.varve.project.model;

import dev.varve.project.Archives;
import dev.varve.project.Cadence;
import dev.varve.project.ExternalTable;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.SourceFormat;
import dev.varve.project.TableDefinition;
import dev.varve.project.TableRules;
import dev.varve.project.changelog.ChangeLog;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import dev.varve.shared.time.Window;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * How a stored table reads when a query names it.
 *
 * @param loaded nothing for a model's table
 * @param gapless whether a slice that is missing between two others has yet to be built
 * @param declared the columns that are known before the table exists
 * @param used the columns on which its reader depends
 */
public record Input(
        TableName table,
        Semantics semantics,
        TableRules rules,
        Optional<Loaded> loaded,
        boolean gapless,
        Schema declared,
        UsedColumns used) {
    public Input(
            TableName table,
            Semantics semantics,
            TableRules rules,
            Optional<Loaded> loaded,
            boolean gapless,
            Schema declared) {
        this(table, semantics, rules, loaded, gapless, declared, UsedColumns.EVERYTHING);
    }

    public enum Semantics {
        /** Each slice holds everything. */
        FULL,
        /** Each slice holds changed rows. */
        CHANGES,
        /** Rows have a time of their own. */
        EVENTS,
        /** Rows are events at the start of their slice. */
        TIMED,
        /** There are no slices. */
        WHOLE
    }

    /**
     * What a source's settings add.
     *
     * @param inBatches whether it comes from a feed, whose batches share their names
     * @param filesSortAsText whether the paths of each delivery are known to be in the same order with their digits as numbers and as text
     */
    public record Loaded(
            Optional<String> eventTime,
            Optional<SourceFormat> format,
            Optional<TimeSpan> validFor,
            Cadence cadence,
            boolean inBatches,
            boolean filesSortAsText) {}

    public static Input of(Project project, TableName table) {
        TableDefinition definition = project.definitions().get(table);
        if (definition instanceof Source source) {
            Semantics semantics = switch (source.delivery()) {
                case FULL -> Semantics.FULL;
                case DELTA, CDC -> Semantics.CHANGES;
                case EVENTS -> Semantics.EVENTS;
                case STATIC -> Semantics.WHOLE;
            };
            return new Input(
                    table,
                    semantics,
                    source.rules(),
                    Optional.of(new Loaded(
                            source.eventTime(),
                            source.intake().format(),
                            source.validFor(),
                            source.landing().cadence(),
                            source.feed().isPresent(),
                            false)),
                    false,
                    declared(source));
        }
        if (definition instanceof Model model) {
            Semantics semantics = ModelKind.of(model, project.zone()).asInput();
            return new Input(
                    table,
                    semantics,
                    TableRules.NONE,
                    Optional.empty(),
                    semantics == Semantics.FULL && !model.schedule().sparse(),
                    Schema.EMPTY);
        }
        return new Input(
                table,
                definition instanceof ExternalTable external && external.holdsStates()
                        ? Semantics.FULL
                        : project.grainOf(table) == Grain.WHOLE ? Semantics.WHOLE : Semantics.TIMED,
                TableRules.NONE,
                Optional.empty(),
                false,
                Schema.EMPTY);
    }

    private static Schema declared(Source source) {
        Function<String, ColumnType> fallback =
                name -> source.eventTime().equals(Optional.of(name)) ? Scalar.TIMESTAMP : Scalar.STRING;
        Schema data = new Schema(source.intake().columns().stream()
                        .map(column -> new Column(column.name(), column.type().orElse(fallback.apply(column.name()))))
                        .toList())
                .plus(source.required().stream()
                        .map(name -> new Column(name, fallback.apply(name)))
                        .toList());
        return data.columns().isEmpty()
                ? data
                : data.plus(source.systemColumns())
                        .plus(source.tableGrain().column().stream().toList());
    }

    /** Returns the full delivery, or the snapshot, that a slice read, if it is older than the slice itself. */
    public Optional<Slice> fallback(InputStamp stamp, Slice reader, ZoneId zone) {
        boolean applies = semantics == Semantics.FULL
                && stamp.pin().isEmpty()
                && stamp.window().mode() == Window.Mode.AS_OF
                && stamp.window().hasEnd();
        return stamp.newest().filter(newest -> applies && !newest.end(zone).isAfter(reader.start(zone)));
    }

    public Input using(UsedColumns columns) {
        return new Input(table, semantics, rules, loaded, gapless, declared, columns);
    }

    /** Returns the key by which events that are sent again replace each other, if the input has events with times of their own. It may have no columns. */
    public Optional<List<String>> eventKey() {
        return Optional.of(rules.key()).filter(any -> semantics == Semantics.EVENTS);
    }

    /** Returns this input as a stamp has read it. */
    public Input readAs(InputStamp stamp) {
        return withEventKey(stamp.appliedKey());
    }

    /** Returns this input as one version stores it, which may spare its readers some work. */
    public Input storedAs(TableState state) {
        boolean plain = state.receipts().values().stream().map(Receipt::files).allMatch(files -> {
            List<String> paths = files.stream().map(LoadedFile::path).sorted().toList();
            return paths.stream().noneMatch(Archives::isArchive)
                    && (paths.size() < 2
                            || paths.equals(
                                    paths.stream().sorted(TextOrder.FILES).toList()));
        });
        return new Input(
                table,
                semantics,
                rules,
                loaded.map(
                        own -> new Loaded(own.eventTime, own.format, own.validFor, own.cadence, own.inBatches, plain)),
                gapless,
                declared,
                used);
    }

    /** Returns an expression by which the files of one delivery sort. */
    public String fileOrder() {
        return loaded.filter(Loaded::filesSortAsText).isPresent()
                ? Sql.name(SystemColumns.FILE.name())
                : TextOrder.ofFiles();
    }

    public Input withoutEventKey() {
        return withEventKey(List.of());
    }

    private Input withEventKey(List<String> key) {
        return semantics != Semantics.EVENTS
                ? this
                : new Input(
                        table,
                        semantics,
                        TableRules.ofRows(key, List.of(), Optional.empty(), List.of()),
                        loaded,
                        gapless,
                        declared,
                        used);
    }

    /** The columns by which its settings decide which of the stored rows a reader sees. A condition gives all its words. */
    public Set<String> decidingColumns() {
        Set<String> columns =
                new HashSet<>(loaded.flatMap(Loaded::eventTime).stream().toList());
        eventKey().ifPresent(columns::addAll);
        if (semantics == Semantics.CHANGES) {
            columns.addAll(changeLog().decidingColumns());
        }
        return columns;
    }

    public boolean isSliced() {
        return semantics != Semantics.WHOLE;
    }

    public boolean hasEvents() {
        return semantics == Semantics.EVENTS || semantics == Semantics.TIMED;
    }

    /** Returns its settings as those of a change log. */
    public ChangeLog changeLog() {
        return new ChangeLog(
                rules.key(),
                rules.orderBy(),
                rules.alphabetical(),
                rules.deleteWhen(),
                SourceFormat.changeLog(loaded.flatMap(Loaded::format)),
                fileOrder());
    }

    /** The settings that decide which of its stored rows a reader sees. They are part of each reader's recipe. */
    String recipePart(boolean onlyChecked) {
        StringJoiner recipePart = new StringJoiner(" ").add(Words.of(semantics));
        loaded.flatMap(Loaded::eventTime).ifPresent(column -> recipePart.add("at " + Sql.name(column)));
        if (semantics == Semantics.CHANGES) {
            recipePart.add("key (%s) order (%s)".formatted(Sql.names(rules.key()), Sql.names(rules.orderBy())));
            new TreeSet<>(rules.alphabetical()).forEach(column -> recipePart.add("alphabetical " + Sql.name(column)));
            rules.deleteWhen().ifPresent(condition -> recipePart.add("delete " + Sql.group(condition)));
            loaded.flatMap(Loaded::format).ifPresent(format -> recipePart.add(Words.of(format)));
        }
        return onlyChecked ? recipePart + " in a check" : recipePart.toString();
    }
}
