package dev.varve.project;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The models that have a file, and are not among a project's definitions.
 *
 * @param skipped those that a run has no need of
 * @param broken those that have a mistake, or that read one which has
 * @param mistakes each once, in the order in which they were found
 */
public record UnreadModels(Set<TableName> skipped, Map<TableName, Broken> broken, List<String> mistakes) {
    public static final UnreadModels NONE = new UnreadModels(Set.of(), Map.of(), List.of());

    /** @param text of its file, which is all that is known of it */
    public record Broken(String mistake, String text) {}

    public boolean contains(TableName table) {
        return skipped.contains(table) || broken.containsKey(table);
    }

    /** Refuses a command that reaches a broken model. */
    public void refuse(TableName table) {
        if (!broken.isEmpty() && broken.containsKey(table.owner())) {
            throw new UserError(requireNonNull(broken.get(table.owner())).mistake);
        }
    }

    /** Returns the broken models in whose text this word stands, and that may therefore have such a tag or read such a table. */
    Set<TableName> naming(String word) {
        Pattern alone = Pattern.compile("(?iu)(?<![\\p{L}\\p{N}_])" + Pattern.quote(word) + "(?![\\p{L}\\p{N}_])");
        return broken.keySet().stream()
                .filter(table ->
                        alone.matcher(requireNonNull(broken.get(table)).text).find())
                .collect(toSet());
    }

    public List<String> warnings() {
        return mistakes.stream()
                .map(mistake -> mistake
                        + " Until that is mended, the model and its readers are left out, and keep drops nothing.")
                .toList();
    }
}
