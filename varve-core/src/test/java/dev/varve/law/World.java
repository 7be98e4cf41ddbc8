package dev.varve.law;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.VarveException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A project on disk, to which a history happens. Each file lands in two folders, so that an edited pattern finds it moved. */
final class World implements AutoCloseable {
    /** These vary the query. The last two, summed over all models, vary a macro and a variable. */
    private static final Set<String> NOT_IN_THE_HEADER = Set.of("expression", "also", "instead", "factor", "shift");

    private final Story story = new Story();
    private final History history;
    private final Map<String, Map<String, String>> tables = new TreeMap<>();
    private final Set<String> withdrawn = new TreeSet<>();

    private final Map<String, Step.Deliver> delivered = new TreeMap<>();
    private final List<Set<String>> failures = new ArrayList<>();
    private final Map<String, List<String>> formerNames = new TreeMap<>();

    private final ClosedSlices closed = new ClosedSlices(this);

    private final boolean inPython;

    World(History history) {
        this(history, false);
    }

    /** @param inPython whether models are written in Python where they can be. Each then passes on the rows of a view that has its query */
    World(History history, boolean inPython) {
        this.history = history;
        this.inPython = inPython;
        if (inPython) {
            story.withPython();
        }
        story.timezone(history.zone()).set("calendar", history.season().calendar());
        for (String source : history.sources()) {
            tables.put(source, Graph.settings(Graph.SOURCES.get(source) + "; files: " + usualPattern(source)));
        }
        history.models()
                .forEach(model ->
                        tables.put(model, Graph.settings(Graph.MODELS.get(model).header())));
        write();
        history.steps().forEach(this::take);
    }

    static String usualPattern(String source) {
        return "landing/" + source + (Graph.UNDATED.contains(source) ? "*" : "_{date}*");
    }

    Story story() {
        return story;
    }

    ClosedSlices closed() {
        return closed;
    }

    LocalDate lastDay() {
        return history.season().lastDay();
    }

    void take(Step step) {
        if (step instanceof Step.Deliver delivery) {
            delivered.put(delivery.file(), delivery);
            Stream.of("landing/", "inbox/")
                    .forEach(folder ->
                            story.write(folder + delivery.file(), String.join("\n", delivery.lines()) + "\n"));
        } else if (step instanceof Step.Remove removal) {
            Stream.of("landing/", "inbox/")
                    .forEach(folder -> FileUtils.deleteQuietly(
                            story.root().resolve(folder + removal.file()).toFile()));
        } else if (step instanceof Step.Exclude exclusion) {
            if (!withdrawn.add(exclusion.file())) {
                withdrawn.remove(exclusion.file());
            }
            write();
        } else if (step instanceof Step.Edit edit) {
            edit(edit);
        } else if (step instanceof Step.Run run) {
            RunRequest request = RunRequest.select(run.selector()).date(LocalDate.parse(run.date()));
            request = run.from() == null ? request : request.from(run.from());
            failures.add(LawTest.unfinished(story.varve().run(run.allowLoss() ? request.allowLoss() : request)));
            closed.check();
        } else if (step instanceof Step.EditCalendar edit) {
            story.set("calendar", edit.calendar());
        } else if (step instanceof Step.Close close) {
            closed.close(close);
        } else if (step instanceof Step.Rename rename) {
            rename(rename.table());
        } else if (step instanceof Step.Pin pin) {
            pin(new Step.Pin(currentName(pin.model()), pin.slice(), currentName(pin.input()), pin.pin()));
        }
    }

    /** Only a slice that the model has anyway is pinned, since any other would be one that a run asked for.  A pin on a slice that the input lacks is refused. */
    private void pin(Step.Pin pin) {
        run(RunRequest.select(pin.model()).allowLoss());
        if (story.varve().status().tables().stream()
                .anyMatch(table -> table.table().equals(pin.model())
                        && table.slices().contains(pin.slice())
                        && table.blocked().isEmpty()
                        && table.failed().isEmpty())) {
            try {
                run(RunRequest.select(pin.model()).slice(pin.slice()).pin(pin.input(), pin.pin()));
            } catch (VarveException e) {
                assertThat(e)
                        .hasMessageFindingMatch(
                                "No selected model reads|no slice|not been written|is a view|no table|is closed");
            }
        }
    }

    /** Makes an edit, unless it leaves the project invalid, and gives what takes it back. */
    Runnable edit(Step.Edit edit) {
        Map<String, String> before = tables.get(edit.table());
        Map<String, String> after = new TreeMap<>(before);
        if (edit.setting().equals("header")) {
            after.keySet().retainAll(NOT_IN_THE_HEADER);
            after.putAll(Graph.settings(edit.value()));
        } else {
            after.compute(edit.setting(), (setting, old) -> edit.value());
        }
        Runnable undo = () -> set(edit.table(), before);
        set(edit.table(), after);
        try {
            story.requireNoMistake();
        } catch (InvalidRequestException e) {
            undo.run();
        }
        return undo;
    }

    private void set(String table, Map<String, String> settings) {
        tables.put(table, settings);
        write();
    }

    /** Gives a table a name that it has not had. All other methods go on knowing it by its first. */
    void rename(String table) {
        String before = nameOf(table);
        formerNames
                .computeIfAbsent(table, any -> new ArrayList<>())
                .add((history.sources().contains(table) ? "bronze." : "") + before);
        if (history.sources().contains(table)) {
            story.withoutSource(before);
        } else {
            forget(before);
        }
        write();
    }

    private String nameOf(String table) {
        return table
                + (formerNames.containsKey(table)
                        ? "_r" + formerNames.get(table).size()
                        : "");
    }

    private String withNewNames(String text) {
        String renamed = text;
        for (String table : formerNames.keySet()) {
            renamed = renamed.replaceAll("(from |\\{|bronze\\.)" + table + "(?=\\b|__rejects)", "$1" + nameOf(table));
        }
        return renamed;
    }

    private int sum(String setting) {
        return tables.values().stream()
                .mapToInt(settings -> Integer.parseInt(settings.getOrDefault(setting, "0")))
                .sum();
    }

    private void write() {
        story.set("vars", "{shift: " + sum("shift") + "}");
        story.write("macros/law.sql", withNewNames("""
    create macro scaled(x) as x * %s;
    create macro named(wanted) as (select min(name) from bronze.names where id = wanted);
    """.formatted(1 + sum("factor"))));
        tables.forEach((table, settings) -> {
            Map<String, String> own = new TreeMap<>(settings);
            own.replaceAll((setting, value) -> setting.equals("files") ? value : withNewNames(value));
            own.put("was", formerNames.getOrDefault(table, List.of()).toString());
            if (history.sources().contains(table)) {
                own.put("files", "'" + own.get("files") + "'");
                story.source(
                        nameOf(table),
                        join(own, ", ")
                                + ", columns: {id: long, v: long, ts: timestamp, seq: long, name: string}, exclude: "
                                + withdrawn);
            } else {
                own.keySet().removeAll(NOT_IN_THE_HEADER);
                define(nameOf(table), own, withNewNames(query(table)), settings.getOrDefault("expression", "v"));
            }
        });
    }

    private void forget(String model) {
        Stream.of(".sql", ".py", "_rows.sql")
                .forEach(ending -> FileUtils.deleteQuietly(
                        story.root().resolve("models/" + model + ending).toFile()));
    }

    private void define(String model, Map<String, String> settings, String query, String expression) {
        if (inPython) {
            forget(model);
        }
        if (!inPython || join(settings, "").matches(".*(view|previous).*")) {
            story.model(model, join(settings, "; "), query);
            return;
        }
        story.model(model + "_rows", "kind: view", query)
                .python(model, join(settings, "; ") + "; inputs: " + model + "_rows", """
        EDITION = "%s"
        def model(inputs, context):
            yield from inputs.batches("%s_rows", 2)""".formatted(expression, model));
    }

    private static String join(Map<String, String> settings, String between) {
        return settings.entrySet().stream()
                .map(setting -> setting.getKey() + ": " + setting.getValue())
                .collect(joining(between));
    }

    private String query(String model) {
        Map<String, String> settings = tables.get(model);
        String query = Graph.MODELS.get(model).query().formatted(settings.getOrDefault("expression", "v"));
        if (settings.containsKey("instead")) {
            query = query.replaceFirst("bronze\\.[a-z]+\\b", "bronze." + settings.get("instead"));
        }
        return settings.containsKey("also")
                ? "select *, (select count(*) from bronze.%s) as others from (%s)"
                        .formatted(settings.get("also"), query)
                : query;
    }

    RunReport run(RunRequest request) {
        return story.varve().run(request.date(lastDay()));
    }

    /** The tables that have a setting, by their short names. */
    Set<String> with(String setting) {
        return tables.keySet().stream()
                .filter(table -> tables.get(table).containsKey(setting))
                .collect(toCollection(TreeSet::new));
    }

    /** The tables that have had {@code keep} at any time. */
    Set<String> everKept() {
        return history.steps().stream()
                .flatMap(
                        step -> step instanceof Step.Edit edit && edit.setting().equals("keep")
                                ? Stream.of(edit.table())
                                : Stream.empty())
                .collect(toSet());
    }

    /** Puts back the files that were cleared away. */
    void restoreFiles() {
        List.copyOf(delivered.values()).forEach(this::take);
    }

    void clearFiles() {
        delivered.keySet().forEach(file -> take(new Step.Remove(file)));
    }

    /** For each run of the history, the tables that failed or were blocked. */
    List<Set<String>> failures() {
        return failures;
    }

    void admit(String file) {
        withdrawn.remove(file);
        write();
    }

    void admitAllOf(String source) {
        withdrawn.removeIf(file -> file.startsWith(source)
                || (file.startsWith("copies") && history.sources().contains(source)));
        write();
    }

    String setting(String table, String setting) {
        return tables.get(table).get(setting);
    }

    /** These tables, and all that read them. */
    Set<String> withReaders(Set<String> some) {
        Set<String> all = new TreeSet<>(some);
        history.models().stream()
                .filter(model -> !Collections.disjoint(some, Graph.inputs(model, query(model))))
                .forEach(all::add);
        if (some.contains("copies")) {
            all.add("orders");
        }
        return all.equals(some) ? all : withReaders(all);
    }

    static String shortName(String table) {
        return table.replace("bronze.", "").replace("__rejects", "").replaceFirst("_r\\d+$", "");
    }

    @Override
    public void close() {
        story.close();
    }

    /** What a table that had this name at some time is called now. */
    String currentName(String table) {
        return (table.startsWith("bronze.") ? "bronze." : "")
                + nameOf(shortName(table))
                + (table.endsWith("__rejects") ? "__rejects" : "");
    }
}
