package dev.varve.project;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.PythonText;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * All that a project says about its tables, as text that can be stored and read again. It has nothing of where the lake is or who may read it, and no password. This is a stored format.
 *
 * @param texts each model and each file of macros by its path, and each entry of {@code varve.yaml} by its sort and its name
 */
public record Definitions(SortedMap<String, String> texts) {
    public static final Definitions NONE = new Definitions(Collections.emptySortedMap());

    private static final String SETTING = "setting ";
    private static final String SOURCE = "source ";
    private static final String VARIABLE = "var ";
    private static final String FROM_ENVIRONMENT = "env ";

    static Definitions of(ProjectFiles files, YamlValue top) {
        SortedMap<String, String> texts = new TreeMap<>(files.texts());
        texts.remove(Project.FILE);
        Stream.of(top.get("timezone"), top.get("calendar"), top.get("engine"))
                .filter(YamlValue::isGiven)
                .forEach(entry -> texts.put(SETTING + entry.name(), entry.toFlow()));
        top.get("vars")
                .entries()
                .forEach(entry -> texts.put(
                        (entry.readsEnvironment() ? FROM_ENVIRONMENT : VARIABLE) + entry.name(), entry.toFlow()));
        top.get("sources")
                .entries()
                .forEach(source -> texts.put(
                        SOURCE + source.name(),
                        source.entries().stream()
                                .map(entry -> Json.quote(entry.name()) + ": " + withoutConnection(entry))
                                .collect(joining(", ", "{", "}"))));
        return new Definitions(texts);
    }

    private static String withoutConnection(YamlValue setting) {
        return switch (setting.isGiven() ? setting.name() : "") {
            case "kafka" -> "{servers: none, topic: " + setting.get("topic").toFlow() + "}";
            case "jdbc" -> "{url: none, table: " + setting.get("table").toFlow() + "}";
            default -> setting.toFlow();
        };
    }

    /** Returns the project that these make, on the lake of another. */
    public Project read(Project host, SqlParser parser) {
        Map<String, String> files = new TreeMap<>(texts);
        files.keySet().removeIf(name -> !isFile(name));
        files.put(
                Project.FILE,
                "{%s vars: {%s}, sources: {%s}}"
                        .formatted(entries(SETTING), entries(VARIABLE) + entries(FROM_ENVIRONMENT), entries(SOURCE)));
        return host.definedAs(ProjectReader.read(
                new ProjectFiles(host.root(), new TreeMap<>(files), Map.of(), Map.of()), parser, Set.of()));
    }

    private static boolean isFile(String name) {
        return name.startsWith(ProjectFiles.MODELS)
                || name.startsWith(ProjectFiles.MACROS)
                || name.equals(PythonFiles.LOCK)
                || (PythonFiles.isPython(name) && !name.contains(" "));
    }

    private String entries(String sort) {
        return texts.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(sort))
                .map(entry -> Json.quote(entry.getKey().substring(sort.length())) + ": " + entry.getValue() + ", ")
                .collect(joining());
    }

    /** Returns a source's settings, as one line of YAML. */
    public Optional<String> ofSource(TableName source) {
        return Optional.ofNullable(texts.get(SOURCE + source));
    }

    public Definitions withoutModels() {
        SortedMap<String, String> rest = new TreeMap<>(texts);
        rest.keySet().removeIf(name -> name.startsWith(ProjectFiles.MODELS));
        return new Definitions(rest);
    }

    public String digest() {
        return Digest.of(Json.object(texts).toString());
    }

    /** Returns the texts that differ from those of others, with an empty one for each that is gone. */
    public Map<String, String> editsSince(Definitions base) {
        return Stream.concat(texts.keySet().stream(), base.texts.keySet().stream())
                .distinct()
                .filter(name -> !text(name).equals(base.text(name)))
                .collect(toMap(name -> name, this::text, (one, same) -> one, TreeMap::new));
    }

    /** The inverse of {@link #editsSince}. */
    public Definitions edited(Map<String, String> edits) {
        SortedMap<String, String> all = new TreeMap<>(texts);
        edits.forEach((name, text) -> all.compute(name, (any, old) -> text.isEmpty() ? null : text));
        return new Definitions(all);
    }

    private String text(String name) {
        return texts.getOrDefault(name, "");
    }

    /** Names what was edited between two other states of the project in a way that these definitions lack. A value from the environment is nobody's edit.
     *
     * @param renames the present name for each former one, under which these definitions may have the edit
     */
    public List<String> lacking(Definitions base, Definitions edited, Map<TableName, TableName> renames) {
        Map<String, String> renamed = new HashMap<>();
        renames.forEach((former, table) -> texts.keySet().stream()
                .filter(name -> describe(name).equals(table.toString()))
                .forEach(name -> renamed.put(former.toString(), name)));
        return edited.editsSince(base).keySet().stream()
                .filter(name -> !name.startsWith(FROM_ENVIRONMENT)
                        && !new TextEdit(base.words(name), edited.words(name))
                                .isIn(words(
                                        edited.texts.containsKey(name)
                                                ? renamed.getOrDefault(describe(name), name)
                                                : name)))
                .map(Definitions::describe)
                .toList();
    }

    private List<String> words(String name) {
        if (isFile(name) && PythonFiles.isPython(name)) {
            return Stream.concat(
                            TextEdit.words(PythonHeader.of(text(name))).stream(),
                            new PythonText(text(name)).tokens().stream())
                    .toList();
        }
        return isFile(name) ? TextEdit.wordsOfModel(text(name)) : TextEdit.words(text(name));
    }

    private static String describe(String name) {
        if (name.startsWith(ProjectFiles.MODELS)) {
            return ProjectReader.tableOf(name);
        }
        return isFile(name) ? name : (name.startsWith(VARIABLE) ? "$" : "") + name.substring(name.indexOf(' ') + 1);
    }
}
