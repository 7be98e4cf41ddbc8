package dev.varve.command.why;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Project;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Two recipes of one model, and the edits that lead from one to the other: to the model itself, to each of its views, macros and variables, and to how each input reads. */
final class RecipeChange {
    private static final String SYSTEM_COLUMNS = "system columns";
    private static final Pattern SHARED = Pattern.compile("(view|input|macro|module|var) (.*)");

    private final TableChange table;
    private final Optional<Recipe> then;
    private final Optional<Recipe> now;
    private final Map<String, Cause> byLabel = new TreeMap<>();
    private final Map<BitSet, ResolvedModel> models = new ConcurrentHashMap<>();

    /** The one cause that swaps the whole recipe, or else the edit of the model itself, which decides all that no other does. */
    private final Optional<Cause> main;

    private final boolean isMixable;

    /** A side is empty where the table has no slices. */
    RecipeChange(TableChange table, Optional<Recipe> then, Optional<Recipe> now) {
        this.table = table;
        this.then = then;
        this.now = now;
        Map<Cause.Subject, List<String>> edits = differingLabels().stream()
                .collect(Collectors.groupingBy(this::subjectOf, LinkedHashMap::new, Collectors.toList()));
        this.isMixable = edits.size() > 1 && tablesOf(then).equals(tablesOf(now));
        if (isMixable) {
            edits.forEach((subject, labels) -> {
                Cause cause = cause(subject, labels);
                labels.forEach(label -> byLabel.put(label, cause));
            });
        } else if (!edits.isEmpty()) {
            List<String> labels = edits.values().stream().flatMap(List::stream).toList();
            Cause all = cause(edits.size() == 1 ? edits.keySet().iterator().next() : own(), labels);
            labels.forEach(label -> byLabel.put(label, all));
            labels.stream()
                    .filter(label -> !subjectOf(label).equals(all.subject()))
                    .forEach(label -> all.companions().add("the " + label));
        }
        this.main = byLabel.values().stream()
                .filter(cause -> !isMixable || cause.subject().equals(own()))
                .findFirst();
    }

    /** Returns the recipe of a receipt. One that is only foreseen is today's. */
    static Recipe of(TableVersion version, Receipt receipt, Project project) {
        return version.foresees(receipt)
                ? ResolvedModel.of(project, project.model(version.name()).orElseThrow())
                        .recipe()
                : version.state().recipeOf(receipt);
    }

    /** Returns the recipe by which a version's table was last built. */
    static Optional<Recipe> newest(TableVersion version, Project project) {
        return version.state()
                .stored()
                .filter(receipt -> receipt.recipe().isPresent())
                .max(Comparator.comparing(Receipt::version))
                .map(receipt -> of(version, receipt, project));
    }

    private Cause.Subject own() {
        return Cause.Subject.of(table.name(), "");
    }

    /** A view, a macro, a module or an input that only one side has is no edit of its own: some query has begun or ceased to name it. */
    private List<String> differingLabels() {
        if (then.isEmpty() || now.isEmpty()) {
            return then.equals(now) ? List.of() : List.of(Recipe.QUERY);
        }
        Predicate<String> inBoth = label ->
                then.get().parts().containsKey(label) && now.get().parts().containsKey(label);
        List<String> labels = then.get().differences(now.get()).stream()
                .filter(label -> !label.equals(SYSTEM_COLUMNS))
                .filter(label -> !SHARED.matcher(label).matches() || inBoth.test(label))
                .toList();
        return labels.isEmpty() && !then.get().hash().equals(now.get().hash()) ? List.of(Recipe.QUERY) : labels;
    }

    private Cause.Subject subjectOf(String label) {
        Matcher shared = SHARED.matcher(label);
        if (!shared.matches()) {
            return own();
        }
        return label.matches("(view|input) .*")
                ? Cause.Subject.of(TableName.parse(shared.group(2)), "")
                : new Cause.Subject(Optional.empty(), Slice.WHOLE, "", label);
    }

    private static List<String> tablesOf(Optional<Recipe> recipe) {
        return recipe.stream()
                .flatMap(own -> own.parts().keySet().stream())
                .filter(label -> label.matches("(view|input) .*"))
                .toList();
    }

    private Cause cause(Cause.Subject subject, List<String> labels) {
        long built = table.after()
                .state()
                .stored()
                .filter(receipt -> receipt.recipe().equals(now.map(Recipe::hash)))
                .mapToLong(Receipt::version)
                .min()
                .orElse(table.after().state().version());
        Predicate<TableSnapshot> hasIt = version -> now.isPresent()
                && version.state().recipes().values().stream()
                        .anyMatch(recipe -> Collections.disjoint(recipe.differences(now.get()), labels));
        Cause cause = table.differences()
                .cause(
                        subject,
                        Cause.Kind.EDITED,
                        subject.table().orElse(table.name()),
                        table.runThatBrought(built, hasIt));
        labels.forEach(label -> cause.add(new Cause.Edit(label, text(then, label), text(now, label))));
        return cause;
    }

    private static String text(Optional<Recipe> recipe, String label) {
        return recipe.map(own -> own.parts().get(label)).orElse("");
    }

    BitSet causes() {
        return Differences.setOf(byLabel.values());
    }

    /** Returns the edit that gives the table other columns. Any of them may, and the model's own is the likeliest. */
    Cause ofColumns() {
        return main.or(() -> byLabel.values().stream().findFirst()).orElseThrow();
    }

    /** Returns the edit on which it depends which slices there are, or what each reads, if there is one. */
    Optional<Cause> ofShape() {
        if (then.isEmpty() || now.isEmpty() || !tablesOf(then).equals(tablesOf(now))) {
            return main;
        }
        return byLabel.entrySet().stream()
                .filter(edit -> RecipeCodec.shapesRange(edit.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** Returns whether an input is read as the later recipe says. */
    boolean readsLater(TableName input, BitSet applied) {
        return isLater("input " + input, applied);
    }

    private boolean isLater(String label, BitSet applied) {
        return Optional.ofNullable(byLabel.get(label))
                .or(() -> main)
                .map(cause -> cause.isIn(applied))
                .orElse(true);
    }

    /** Returns the model with those of its edits that have been applied. */
    ResolvedModel at(BitSet applied) {
        return models.computeIfAbsent(
                Differences.common(applied, causes()), own -> RecipeCodec.read(table.name(), recipe(own)));
    }

    private Recipe recipe(BitSet applied) {
        boolean later = main.map(cause -> cause.isIn(applied)).orElse(true);
        Recipe base = (later ? now.or(() -> then) : then.or(() -> now)).orElseThrow();
        if (!isMixable) {
            return base;
        }
        Recipe other = (later ? then : now).orElseThrow();
        Map<String, String> parts = new HashMap<>(base.parts());
        ObjectNode details = base.details().deepCopy();
        other.parts().forEach((label, text) -> {
            if (label.equals(SYSTEM_COLUMNS)) {
                parts.merge(label, text, (some, more) -> some + " " + more);
            } else if (SHARED.matcher(label).matches()
                    && (!parts.containsKey(label) || isLater(label, applied) != later)) {
                parts.put(label, text);
            }
        });
        ArrayNode inputs = details.putArray("inputs");
        for (Recipe side : List.of(base, other)) {
            side.details()
                    .path("inputs")
                    .valueStream()
                    .filter(input ->
                            (isLater("input " + input.path("table").asText(), applied) == later) == side.equals(base))
                    .forEach(inputs::add);
        }
        return Recipe.of(parts, details);
    }
}
