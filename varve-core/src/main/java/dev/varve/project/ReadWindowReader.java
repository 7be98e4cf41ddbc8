package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.TimeSpan;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads one entry of a model's {@code read:}. */
record ReadWindowReader(Model model, Map<TableName, TableDefinition> known, BusinessCalendar calendar) {
    static final String PREVIOUS = "previous";

    private static final TimeSpan NO_MARGIN = new TimeSpan(0, "d");

    /** @param tables those that the entry names, which for a view may be several */
    Map<TableName, ReadWindow> read(YamlValue entry, List<TableName> tables) {
        if (entry.isMapping()
                && entry.allow(List.of("by", "before", "after")).get("by").isGiven()) {
            return by(entry, tables);
        }
        Map<TableName, ReadWindow> windows = new TreeMap<>();
        if (isLatest(entry)) {
            tables.stream()
                    .filter(any -> model.grain() != Grain.WHOLE)
                    .forEach(table -> windows.put(table, new ReadWindow.Latest()));
            return windows;
        }
        for (TableName table : tables) {
            if (Project.grainOf(table, known) != Grain.WHOLE) {
                windows.put(table, entry.isMapping() ? around(entry, table) : entry.as(this::window));
            }
        }
        if (windows.isEmpty()) {
            throw entry.error(entry.name()
                    + " has no slices, so there is no window to read. Remove this entry, or write latest.");
        }
        if (model.grain() == Grain.WHOLE && !windows.containsValue(new ReadWindow.Back(Optional.empty()))) {
            throw entry.error("a window ends with the slice, and the kind %s has none. Read all, or use kind: snapshot."
                    .formatted(Words.of(model.kind())));
        }
        return windows;
    }

    static boolean isLatest(YamlValue entry) {
        return entry.isGiven()
                && !entry.isMapping()
                && entry.text().equalsIgnoreCase(new ReadWindow.Latest().toString());
    }

    private Map<TableName, ReadWindow> by(YamlValue entry, List<TableName> tables) {
        Stream.of("before", "after")
                .forEach(margin -> entry.get(margin).refuse("and by exclude each other. Keep one."));
        if (model.kind() != DeclaredKind.INTERVAL) {
            throw entry.error("a by: read needs kind: interval.");
        }
        if (tables.size() != 1) {
            throw entry.error("a by: read applies to one stored table. Name one of " + Words.list(tables) + ".");
        }
        return Map.of(tables.get(0), new ReadWindow.By(entry.get("by").text().toLowerCase(Locale.ROOT)));
    }

    private ReadWindow around(YamlValue entry, TableName table) {
        if (!entry.get("before").isGiven() && !entry.get("after").isGiven()) {
            throw entry.error(entry.name() + " needs before, after or by.");
        }
        boolean hasOwnTimes =
                known.get(table) instanceof Source source && source.eventTime().isPresent();
        return new ReadWindow.Around(
                entry.get("before").optional(TimeSpan::parse).orElse(NO_MARGIN),
                entry.get("after").optional(TimeSpan::parse).orElse(NO_MARGIN),
                hasOwnTimes ? Optional.empty() : Optional.of(Project.grainOf(table, known)));
    }

    private ReadWindow window(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "all" -> new ReadWindow.Back(Optional.empty());
            case "wtd" -> new ReadWindow.ToDate(calendar.grain(Grain.Unit.WEEK));
            case "mtd" -> new ReadWindow.ToDate(Grain.MONTH);
            case "qtd" -> new ReadWindow.ToDate(calendar.grain(Grain.Unit.QUARTER));
            case "ytd" -> new ReadWindow.ToDate(calendar.grain(Grain.Unit.YEAR));
            case PREVIOUS ->
                throw new UserError(
                        "previous is only for the model itself, as in read: {%s: previous}. For an input's slice before, use {before: 1d}."
                                .formatted(model.name()));
            default -> {
                if (!text.matches("\\d.*")) {
                    throw new UserError(
                            Words.quote(text)
                                    + " is not a window. Write a length of time such as 7d, or all, wtd, mtd, qtd, ytd, latest, or {before: 1d, after: 1d}.");
                }
                yield new ReadWindow.Back(Optional.of(TimeSpan.parse(text)));
            }
        };
    }
}
