package dev.varve.pipeline.load;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Expectation;
import dev.varve.project.FileDialect;
import dev.varve.project.FilePattern;
import dev.varve.project.IntakeSettings;
import dev.varve.project.Source;
import dev.varve.project.TablePosition;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Works out from stored rows alone whether edited settings would have read their files otherwise. Where the rows cannot tell, as they cannot whether a time named its zone, the answer is yes.
 * An edit under which a file would only have failed, or have been read the same, has no effect.
 *
 * @param zone the project's before the edit
 * @param zoneAfter the same after it
 */
public record EditEffects(TableSnapshot table, Source before, ZoneId zone, Source after, ZoneId zoneAfter) {
    private static final String ANY_ROW = "true";

    /** @param condition holds for a row that may have come out otherwise */
    private record Effect(String why, String condition) {}

    /** Returns why these files of a slice would have given other rows, if they would. */
    public Optional<String> on(Slice slice, List<LoadedFile> files, DeliveryLoader loader) {
        QueryContext context = loader.context();
        Set<ColumnNotation> notations =
                table.state().receipt(slice).orElseThrow().notations();

        List<Effect> effects = Stream.concat(
                        ofFiles(slice),
                        table.schema().data().columns().stream().flatMap(column -> ofColumn(column, notations)))
                .toList();
        return loader.rowsOf(slice, files)
                .flatMap(rows -> effects.stream()
                        .filter(effect -> context.session().hasRows(rows.where(effect.condition)))
                        .map(Effect::why)
                        .findFirst()
                        .or(() -> removingChecks(after)
                                .filter(check -> removingChecks(before).noneMatch(old -> isSame(old, check)))
                                .filter(check -> loader.checks(slice)
                                        .unmet(check, context.write(rows))
                                        .filter(context.session()::hasRows)
                                        .isPresent())
                                .map(check -> "some do not meet " + Words.quote(check.name()))
                                .findFirst()));
    }

    private static Stream<Expectation.Check> removingChecks(Source source) {
        return source.rules().checks().stream().filter(check -> check.action().removesRows());
    }

    private static boolean isSame(Expectation.Check one, Expectation.Check other) {
        return one.condition().sql().normalized().equals(other.condition().sql().normalized());
    }

    /** The settings that decide which records a file has, and how they are parted. */
    private Stream<Effect> ofFiles(Slice slice) {
        Map<String, Function<IntakeSettings, Object>> settings = new TreeMap<>(Map.of(
                "members",
                intake -> intake.position().members().map(FilePattern::toString),
                "skip_rows",
                intake -> intake.position().skipRows().orElse(List.of()),
                "absent",
                intake -> intake.changes().keepsAbsent(),
                "sheet",
                intake -> intake.position().sheet(),
                "records",
                intake -> intake.position().records().filter(path -> !path.equals(TablePosition.TOP)),
                "skip_leading_rows",
                intake -> intake.position().skipLeadingRows(),
                "skip_after_header",
                intake -> intake.position().skipAfterHeader(),
                "skip_trailing_rows",
                intake -> intake.position().skipTrailingRows(),
                "comment",
                intake -> intake.dialect().comment(),
                "quote",
                intake -> intake.dialect().quote().orElse("\"")));
        Stream<String> edited = settings.entrySet().stream()
                .filter(setting -> !setting.getValue()
                        .apply(before.intake())
                        .equals(setting.getValue().apply(after.intake())))
                .map(Map.Entry::getKey);
        boolean otherLayouts = !layouts(after, slice)
                        .entrySet()
                        .containsAll(layouts(before, slice).entrySet())
                || before.intake().layouts().isEmpty()
                        != after.intake().layouts().isEmpty();
        boolean fewerChecks =
                removingChecks(before).anyMatch(old -> removingChecks(after).noneMatch(check -> isSame(old, check)));
        return Stream.of(
                        edited,
                        Stream.of("layouts").filter(any -> otherLayouts),
                        Stream.of("expect").filter(any -> fewerChecks),
                        Stream.of("files")
                                .filter(any -> !before.landing()
                                        .files()
                                        .columns()
                                        .equals(after.landing().files().columns())))
                .flatMap(names -> names)
                .map(name -> new Effect(name + " has changed", ANY_ROW));
    }

    /** The columns that a row of each length has in this slice. */
    private static Map<Integer, List<String>> layouts(Source source, Slice slice) {
        return source.intake().layouts().stream()
                .filter(layout -> slice.isWhole()
                        || layout.from()
                                .filter(from -> from.compareTo(slice) > 0)
                                .isEmpty())
                .sorted(Comparator.comparing(layout -> layout.from().orElse(Slice.WHOLE)))
                .collect(toMap(
                        layout -> layout.columns().size(),
                        layout -> Stream.concat(
                                        layout.columns().stream().map(source.intake()::nameOf),
                                        layout.widths().stream().map(String::valueOf))
                                .toList(),
                        (earlier, later) -> later));
    }

    private Stream<Effect> ofColumn(Column column, Set<ColumnNotation> notations) {
        String name = column.name();
        String value = Sql.name(name);
        String text = Sql.cast(value, Scalar.STRING);
        String filled = value + " IS NOT NULL";
        boolean hasText = column.type().has(Scalar.STRING);
        FileDialect was = before.intake().dialect();
        FileDialect is = after.intake().dialect();
        List<Effect> effects = new ArrayList<>();
        after.intake().nulls().stream()
                .filter(spelling -> !before.intake().nulls().contains(spelling))
                .forEach(spelling -> effects.add(new Effect(
                        "%s has %s, which nulls now lists".formatted(name, Words.quote(spelling)),
                        isSpelled(column, spelling))));
        if (!after.intake().nulls().containsAll(before.intake().nulls())) {
            effects.add(new Effect(
                    "a null in %s may be a value that nulls no longer lists".formatted(name), value + " IS NULL"));
        }
        if (column.type().has(Scalar.TIMESTAMP) && isInAnotherZone(name)) {
            effects.add(new Effect("the timezone of %s has changed".formatted(name), filled));
        }
        if (isReadAnotherWay(name, notations)) {
            effects.add(new Effect("%s was read in another format".formatted(name), filled));
        }
        if (losesItsSpelling(column)) {
            effects.add(new Effect("%s is now text, and its spelling is not stored".formatted(name), filled));
        }
        if (hasText && was.trim() != is.trim()) {
            effects.add(new Effect("trim has changed", was.trim() ? filled : text + " <> " + Sql.trim(text)));
        }
        if (hasText && !was.encoding().equals(is.encoding())) {
            effects.add(new Effect("encoding has changed", "NOT " + Sql.matches(text, "[\\x00-\\x7f]*")));
        }
        if (hasText && !was.escape().equals(is.escape())) {
            effects.add(new Effect(
                    "escape has changed",
                    was.escape().isPresent()
                            ? filled
                            : "contains(%s, %s)"
                                    .formatted(text, Sql.text(is.escape().orElseThrow()))));
        }
        return effects.stream();
    }

    private static String isSpelled(Column column, String spelling) {
        String value = Sql.name(column.name());
        if (column.type().isNested()) {
            return "contains(CAST(to_json(%s) AS VARCHAR), %s)".formatted(value, Sql.text(spelling));
        }
        // A cast to a whole number would round.
        boolean whole =
                Set.of(Scalar.BYTE, Scalar.SHORT, Scalar.INTEGER, Scalar.LONG).contains(column.type());
        return "%s = TRY_CAST(%s AS %s)"
                .formatted(value, Sql.text(spelling), whole ? "DOUBLE" : Sql.type(column.type()));
    }

    private static Optional<DeclaredColumn> declared(Source source, String name) {
        return source.intake().columns().stream()
                .filter(column -> column.name().equals(source.intake().nameOf(name)))
                .findFirst();
    }

    private boolean isInAnotherZone(String name) {
        boolean countsFrom1970 = declared(before, name)
                .flatMap(DeclaredColumn::format)
                .filter(DeclaredColumn.EPOCH_FORMATS::containsKey)
                .isPresent();
        return !countsFrom1970
                && (declared(after, name).filter(DeclaredColumn::isZoneless).isPresent()
                        || !before.intake()
                                .zoneOf(name, zone)
                                .getRules()
                                .equals(after.intake()
                                        .zoneOf(after.intake().nameOf(name), zoneAfter)
                                        .getRules()));
    }

    private boolean isReadAnotherWay(String name, Set<ColumnNotation> notations) {
        Optional<String> was =
                declared(before, name).flatMap(DeclaredColumn::format).map(EditEffects::order);
        Optional<String> is =
                declared(after, name).flatMap(DeclaredColumn::format).map(EditEffects::order);
        Optional<String> mark = after.intake().dialect().decimal();
        Stream<SettledType.Notation> chosen = Stream.concat(
                is
                        .map(order -> order.indexOf('d') < order.indexOf('M')
                                ? SettledType.DateOrder.DAY_FIRST
                                : SettledType.DateOrder.MONTH_FIRST)
                        .stream(),
                mark
                        .map(given -> given.equals(",") ? SettledType.DecimalMark.COMMA : SettledType.DecimalMark.POINT)
                        .stream());
        boolean isNumber = table.schema()
                .type(name)
                .filter(type -> type == Scalar.DOUBLE || type instanceof ColumnType.Decimal)
                .isPresent();
        return (was.isPresent() && is.isPresent() && !was.equals(is))
                || (isNumber
                        && mark.isPresent()
                        && before.intake()
                                .dialect()
                                .decimal()
                                .filter(old -> !old.equals(mark.get()))
                                .isPresent())
                || chosen.anyMatch(notation -> notations.stream()
                        .anyMatch(decision -> decision.column().equals(name)
                                && decision.notation().equals(notation.other())));
    }

    /** Returns a date pattern's day, month and year in their order, and any other format as it is. Patterns that differ only in the rest read a value alike, or not at all. */
    private static String order(String format) {
        return DeclaredColumn.EPOCH_FORMATS.containsKey(format) || DeclaredColumn.BINARY_FORMATS.contains(format)
                ? format
                : format.replaceAll("'[^']*'|[^dMLyu]", "")
                        .replace('L', 'M')
                        .replace('u', 'y')
                        .replaceAll("(.)\\1+", "$1");
    }

    /** A whole number whose type was found had no leading zero, so its text can be made again. */
    private boolean losesItsSpelling(Column column) {
        Function<Source, Optional<ColumnType>> type =
                source -> declared(source, column.name()).flatMap(DeclaredColumn::type);
        return column.type() != Scalar.STRING
                && type.apply(after).equals(Optional.of(Scalar.STRING))
                && (column.type() != Scalar.LONG || type.apply(before).isPresent());
    }
}
