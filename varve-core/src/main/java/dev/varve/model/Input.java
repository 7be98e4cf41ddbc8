package dev.varve.model;

import dev.varve.project.Definition;
import dev.varve.project.Intake;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Rules;
import dev.varve.project.Source;
import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Grain;
import dev.varve.value.InputStamp;
import dev.varve.value.Scalar;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.Span;
import dev.varve.value.Sql;
import dev.varve.value.TableName;
import dev.varve.value.Window;
import dev.varve.value.Words;
import java.time.ZoneId;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * How a stored table reads when a query names it.
 *
 * @param loaded nothing for a model's table
 * @param gapless whether a slice that is missing between two others has yet to be built
 * @param declared the columns that are known before the table exists
 */
public record Input(
        TableName table, Nature nature, Rules rules, Optional<Loaded> loaded, boolean gapless, Schema declared) {
    public enum Nature {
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

    /** What a source's settings add. */
    public record Loaded(Optional<String> eventTime, Optional<Intake.Format> format, Optional<Span> validFor) {}

    public static Input of(Project project, TableName table) {
        Definition definition = project.definitions().get(table);
        if (definition instanceof Source source) {
            Nature nature = switch (source.delivery()) {
                case FULL -> Nature.FULL;
                case DELTA, CDC -> Nature.CHANGES;
                case EVENTS -> Nature.EVENTS;
                case STATIC -> Nature.WHOLE;
            };
            return new Input(
                    table,
                    nature,
                    source.rules(),
                    Optional.of(new Loaded(source.eventTime(), source.intake().format(), source.validFor())),
                    false,
                    declared(source));
        }
        if (definition instanceof Model model && model.kind() == Model.Kind.SNAPSHOT) {
            return new Input(
                    table,
                    Nature.FULL,
                    Rules.NONE,
                    Optional.empty(),
                    !model.schedule().sparse(),
                    Schema.EMPTY);
        }
        return new Input(
                table,
                project.grainOf(table) == Grain.WHOLE ? Nature.WHOLE : Nature.TIMED,
                Rules.NONE,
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

    /** The full delivery that a slice read, if that is from before the slice's own date. */
    public Optional<Slice> fallback(InputStamp stamp, Slice reader, ZoneId zone) {
        boolean applies = loaded.isPresent()
                && nature == Nature.FULL
                && stamp.pin().isEmpty()
                && stamp.window().mode() == Window.Mode.AS_OF;
        return stamp.newest().filter(newest -> applies && !newest.end(zone).isAfter(reader.start(zone)));
    }

    public boolean isSliced() {
        return nature != Nature.WHOLE;
    }

    public boolean hasEvents() {
        return nature == Nature.EVENTS || nature == Nature.TIMED;
    }

    public boolean is(Intake.Format format) {
        return loaded.flatMap(Loaded::format).equals(Optional.of(format));
    }

    /** The settings that decide which of its stored rows a reader sees. They are part of each reader's recipe. */
    String meaning() {
        StringJoiner meaning = new StringJoiner(" ").add(Words.of(nature));
        loaded.flatMap(Loaded::eventTime).ifPresent(column -> meaning.add("at " + Sql.name(column)));
        if (nature == Nature.CHANGES) {
            meaning.add("key (%s) order (%s)".formatted(Sql.names(rules.key()), Sql.names(rules.orderBy())));
            rules.deleteWhen().ifPresent(condition -> meaning.add("delete " + Sql.group(condition)));
            loaded.flatMap(Loaded::format).ifPresent(format -> meaning.add(Words.of(format)));
        }
        return meaning.toString();
    }
}
