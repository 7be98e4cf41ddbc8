package dev.varve.ingest;

import dev.varve.engine.Session;
import dev.varve.ingest.format.Formats;
import dev.varve.ingest.typing.NoClue;
import dev.varve.ingest.typing.Slot;
import dev.varve.ingest.typing.Typing;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Source;
import dev.varve.value.ColumnNames;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import dev.varve.value.Scalar;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The settings that a set of files needs to load as one source, found by surveying all of their values.
 *
 * @param text for each column that must be declared as text, why
 * @param unreadable for each file that would fail whatever the settings, why
 * @param misshapen whether some rows have the wrong number of fields, or cannot be parsed
 */
public record Advice(Map<String, String> text, Map<String, String> unreadable, boolean misshapen) {
    /** @param files in the order in which they would load */
    public static Advice on(TableName name, Map<String, Path> files, Session session, ZoneId zone) {
        Advisor advisor = new Advisor(name, session, zone);
        files.forEach(advisor::meet);
        advisor.findText();
        return new Advice(advisor.text, advisor.unreadable, advisor.misshapen);
    }

    private static final class Advisor {
        private final TableName name;
        private final Session session;
        private final ZoneId zone;
        private final Map<String, String> text = new LinkedHashMap<>();
        private final Map<String, String> unreadable = new LinkedHashMap<>();
        private final Map<String, Boolean> beganAsText = new HashMap<>();
        private final Set<String> known = new HashSet<>();
        private final List<OpenFile> readable = new ArrayList<>();
        private boolean misshapen;

        Advisor(TableName name, Session session, ZoneId zone) {
            this.name = name;
            this.session = session;
            this.zone = zone;
        }

        private Source source() {
            return Source.plain(
                    name,
                    text.keySet().stream()
                            .map(column ->
                                    new DeclaredColumn(column, Optional.of(Scalar.STRING), Optional.empty(), List.of()))
                            .toList());
        }

        /** Notes what each column would become, if this file were the first to have values in it. */
        void meet(String path, Path file) {
            try {
                Formats.Request request = new Formats.Request(
                        file,
                        source(),
                        Slice.WHOLE,
                        header -> known.contains(ColumnNames.fold(header)),
                        Formats.Scrutiny.WHOLE);
                OpenFile open = OpenFile.open(path, request, session);
                if (!known.isEmpty()
                        && open.content()
                                .header()
                                .filter(header -> header.stream().noneMatch(request.known()))
                                .isPresent()) {
                    throw new Failure("its header shares no column with the files before it.");
                }
                Survey survey =
                        Survey.of(source(), new Typing(source(), zone, Json.array()), List.of(open), Long.MAX_VALUE);
                misshapen |= !survey.odd().isEmpty();
                readable.add(open);
                survey.typing()
                        .columns()
                        .forEach(slot ->
                                known.add(ColumnNames.fold(slot.spelling().orElse(slot.name()))));
                survey.typing().decide(steps -> Optional.empty(), warning -> {});
                survey.typing().columns().stream()
                        .map(Slot::column)
                        .filter(column -> column.type() != Scalar.UNKNOWN)
                        .forEach(column -> beganAsText.putIfAbsent(column.name(), column.type() == Scalar.STRING));
            } catch (NoClue e) {
                beganAsText.putIfAbsent(e.column(), false);
            } catch (Failure e) {
                unreadable.put(path, Failure.messageOf(e).replace(path + ": ", ""));
            }
        }

        /** A column that is text over all files, but not in the first, would fail the later ones. */
        void findText() {
            while (true) {
                Typing typing = Survey.of(source(), new Typing(source(), zone, Json.array()), readable, Long.MAX_VALUE)
                        .typing();
                try {
                    typing.decide(steps -> Optional.empty(), warning -> {});
                    typing.columns().stream()
                            .map(Slot::column)
                            .filter(column ->
                                    column.type() == Scalar.STRING && !beganAsText.getOrDefault(column.name(), false))
                            .forEach(column -> text.putIfAbsent(column.name(), "Its values are not all of one type."));
                    return;
                } catch (NoClue e) {
                    text.put(e.column(), Failure.messageOf(e));
                }
            }
        }
    }
}
