package dev.varve.pipeline.ingest.format;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.project.IntakeSettings;
import dev.varve.project.SourceFormat;
import dev.varve.project.changelog.DmsFormat;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Names the fields of rows that have no header, by their number. */
final class HeaderlessLayouts {
    /** The column that stands first in a row of AWS DMS, as its own headers name it. */
    static final String OPERATION = "Op";

    private final NavigableMap<Integer, List<List<String>>> byWidth = new TreeMap<>();
    private final boolean ragged;
    private final int firstWidth;

    HeaderlessLayouts(Formats.Request request, List<GridRow> sample) {
        List<IntakeSettings.Layout> layouts = request.intake().layouts();
        this.ragged = request.intake().drift().allowsRaggedRows();
        this.firstWidth = sample.isEmpty() ? 0 : sample.get(0).cells().size();
        Set<Integer> widths =
                layouts.stream().map(layout -> layout.columns().size()).collect(toSet());
        // A full load has the field only under IncludeOpForFullLoad, and then it is always I.
        boolean leadsWithOperation = request.intake().format().equals(Optional.of(SourceFormat.DMS))
                && (!new DmsFormat().isFullLoad(request.name())
                        || sample.stream()
                                .allMatch(row -> row.texts().get(0).equals("I")
                                        && widths.contains(row.cells().size() - 1)));
        for (int width : widths) {
            List<List<String>> names = inForce(
                            layouts.stream()
                                    .filter(layout -> layout.columns().size() == width)
                                    .toList(),
                            request.date())
                    .stream()
                    .map(layout -> Stream.concat(
                                    Stream.of(OPERATION).filter(name -> leadsWithOperation), layout.columns().stream())
                            .toList())
                    .distinct()
                    .toList();
            byWidth.put(width + (leadsWithOperation ? 1 : 0), names);
        }
    }

    /** Returns, among layouts that fit the same rows, those with the latest {@code from} up to the date. */
    static List<IntakeSettings.Layout> inForce(List<IntakeSettings.Layout> layouts, Slice date) {
        Function<IntakeSettings.Layout, LocalDateTime> from =
                layout -> layout.from().orElse(Slice.WHOLE).first();
        Optional<LocalDateTime> latest = layouts.stream()
                .map(from)
                .filter(time -> date.isWhole() || !time.isAfter(date.first()))
                .max(Comparator.naturalOrder());
        return layouts.size() == 1
                ? layouts
                : layouts.stream()
                        .filter(layout -> latest.equals(Optional.of(from.apply(layout))))
                        .toList();
    }

    boolean areGiven() {
        return !byWidth.isEmpty();
    }

    /**
     * Returns the column names for the engine's reader, which takes one width and allows empty fields at the end. That is safe only for the
     * longest layout.
     */
    Optional<List<String>> uniform() {
        List<List<String>> longest = byWidth.lastEntry().getValue();
        return byWidth.lastKey() == firstWidth && longest.size() == 1 ? Optional.of(longest.get(0)) : Optional.empty();
    }

    FileRow place(GridRow row, long number) {
        int fields = row.cells().size();
        Set<Integer> widths = byWidth.containsKey(fields)
                ? Set.of(fields)
                : byWidth.subMap(row.extent(), fields).keySet();
        List<List<String>> fitting = (widths.isEmpty() && ragged && byWidth.size() == 1 ? byWidth.keySet() : widths)
                .stream()
                        .flatMap(width -> requireNonNull(byWidth.get(width)).stream())
                        .toList();
        if (fitting.size() != 1) {
            String problem = fitting.isEmpty()
                    ? "no layout for this date has %s. Add one to layouts."
                    : "more than one layout fits its %s. Tell them apart with from.";
            return FileRow.bad(number, row.line(), problem.formatted(Words.count(fields, "field")), row.raw());
        }
        List<String> names = fitting.get(0);
        return new FileRow(
                number,
                row.line(),
                names,
                row.cells().subList(0, Math.min(fields, Math.max(names.size(), row.extent()))),
                null,
                null,
                row.raw());
    }
}
