package dev.varve.lake.catalog;

import dev.varve.lake.table.LogEntry;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.Tags;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the versions that {@code --at} means: by a time, a tag or {@code TABLE=VERSION}. */
public final class TimeTravel {
    private final Catalog catalog;
    private final Map<TableName, Long> versions = new HashMap<>();
    private Optional<Function<TableSnapshot, Long>> others = Optional.empty();
    private Optional<Moment> moment = Optional.empty();

    /** @param definitions their id in the project's history, if the lake knew them then */
    public record Moment(String name, Instant time, Optional<String> definitions) {}

    /** @param specifications any number of tables, and one time or tag for the rest */
    public TimeTravel(Catalog catalog, Tags tags, ZoneId zone, List<String> specifications) {
        this.catalog = catalog;
        for (String text : specifications) {
            Matcher version = Pattern.compile("(.+)=v?(\\d{1,18})").matcher(text);
            if (version.matches()) {
                versions.put(TableName.parse(version.group(1)), Long.valueOf(version.group(2)));
            } else if (others.isPresent()) {
                throw new UserError("Give --at one time or tag, and besides that any number of TABLE=VERSION.");
            } else if (text.matches("\\d{4}-\\d\\d-\\d\\d([T ].*)?")) {
                Instant time = time(text, zone);
                moment = Optional.of(new Moment(text, time, new ProjectHistory(tags.storage()).at(time)));
                others = Optional.of(table -> versionAt(catalog.production(), table, time));
            } else {
                Tags.Tag tag = tags.get(text);
                moment = Optional.of(new Moment("the tag " + tag.name(), tag.created(), tag.definitions()));
                others = Optional.of(table -> tag.versionOf(table)
                        .orElseThrow(() -> new Failure(
                                "%s is not in the tag %s: it was created, or dropped and created again, since."
                                        .formatted(table.name(), tag.name()))));
            }
        }
    }

    /** Returns the time or the tag, if there is one. */
    public Optional<Moment> moment() {
        return moment;
    }

    /** The tables that are given a version of their own. */
    public Set<TableName> named() {
        return versions.keySet();
    }

    /** The table at that moment, whose rows can still be read. */
    public TableSnapshot of(TableName name) {
        return catalogOf(name).readable(name, logOf(name).version());
    }

    /** The table at that moment, whose files may be gone. */
    public TableSnapshot logOf(TableName name) {
        TableSnapshot latest = catalogOf(name).snapshot(name);
        return catalogOf(name)
                .snapshot(
                        name,
                        Optional.ofNullable(versions.get(name))
                                .or(() -> others.map(find -> find.apply(latest)))
                                .orElse(latest.version()));
    }

    /** An environment has no past of its own. */
    private Catalog catalogOf(TableName table) {
        return others.isPresent() || versions.containsKey(table) ? catalog.production() : catalog;
    }

    /** A day means its start, and a time without an offset is the project's. */
    private static Instant time(String text, ZoneId zone) {
        try {
            TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    (text.length() == "2020-06-25".length() ? text + "T00:00" : text).replace(' ', 'T'),
                    ZonedDateTime::from,
                    LocalDateTime::from);
            return parsed instanceof LocalDateTime local ? local.atZone(zone).toInstant() : Instant.from(parsed);
        } catch (DateTimeException e) {
            throw new UserError(
                    Words.quote(text)
                            + " is not a time. Write one as 2020-06-25T10:00:00Z, or without the Z for the project's zone.",
                    e);
        }
    }

    /** The version that was the latest at that time. */
    public static long versionAt(Catalog catalog, TableSnapshot table, Instant time) {
        TableFolder folder = catalog.folder(table.name());
        // If the next entry is missing, it is not known when this version stopped being the latest.
        return folder.history()
                .filter(entry -> !entry.timestamp().isAfter(time))
                .map(LogEntry::version)
                .findFirst()
                .filter(version ->
                        version == table.version() || folder.versions().contains(version + 1))
                .orElseThrow(() -> new Failure(
                        "%s has no version from %s: it is younger, or vacuum has removed that part of its log. See varve history %1$s."
                                .formatted(table.name(), time)));
    }
}
