package dev.varve.dbt;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** A data test, and what its settings mean. */
record DataTest(Node node) {
    private static final Set<String> BUILT_IN = Set.of("unique", "not_null", "accepted_values", "relationships");
    private static final String ANY_FAILURE = "!=0";

    /** Returns whether it is this generic test. */
    boolean is(String name) {
        return node.json().at("/test_metadata/name").asText().equals(name);
    }

    /** A project or a package may define a test of its own under such a name. */
    boolean isBuiltIn() {
        String name = node.json().at("/test_metadata/name").asText();
        return BUILT_IN.contains(name)
                && node.json().at("/test_metadata/namespace").asText("dbt").equals("dbt")
                && node.macros().stream()
                        .noneMatch(macro -> macro.endsWith(".test_" + name) && !macro.startsWith("macro.dbt."));
    }

    /** Returns whether it can be written as a condition on each row, in place of dbt's query. */
    boolean isOfRows() {
        return isBuiltIn()
                && failsOnAny()
                && fragments().noneMatch(text -> text.contains("{{"))
                && !argument("column_name").asText("").isEmpty()
                && (!is("accepted_values") || argument("values").isArray());
    }

    JsonNode argument(String name) {
        return node.json().at("/test_metadata/kwargs").path(name);
    }

    String where() {
        return node.config("where").asText("");
    }

    /** All its SQL besides the compiled query. */
    Stream<String> fragments() {
        return Stream.concat(
                Stream.of(
                        where(),
                        argument("column_name").asText(""),
                        argument("field").asText("")),
                Node.texts(argument("values")).stream().filter(value -> !quotes() || value.contains("{{")));
    }

    boolean quotes() {
        return argument("quote").asBoolean(true);
    }

    boolean onlyWarns() {
        return node.config("severity").asText().equalsIgnoreCase("warn");
    }

    /** @param setting {@code warn_if} or {@code error_if} */
    String threshold(String setting) {
        return node.config(setting).asText(ANY_FAILURE);
    }

    static boolean isAnyFailure(String threshold) {
        return Set.of(ANY_FAILURE, ">0", "<>0", ">=1").contains(threshold.replace(" ", ""));
    }

    String measure() {
        return node.config("fail_calc").asText("count(*)");
    }

    boolean countsRows() {
        return measure().replace(" ", "").equalsIgnoreCase("count(*)");
    }

    boolean failsOnAny() {
        return countsRows() && isAnyFailure(threshold(onlyWarns() ? "warn_if" : "error_if"));
    }

    /** Returns whether it stops a build for any row of the table, as a key does. */
    boolean isStrict() {
        return failsOnAny() && !onlyWarns() && where().isEmpty();
    }

    /** Returns the name that a text is, without its quotes and in lower case. */
    static Optional<String> columnIn(String text) {
        return Optional.of(text.strip())
                .filter(name -> name.matches("[\\p{L}_][\\p{L}\\p{N}_]*|\"\\w+\"|`\\w+`"))
                .map(name -> StringUtils.strip(name, "\"`").toLowerCase(Locale.ROOT));
    }
}
