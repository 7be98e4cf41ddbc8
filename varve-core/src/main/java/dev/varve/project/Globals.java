package dev.varve.project;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What any query may use besides tables. Names are in lower case.
 *
 * @param variables as literals. {@code $today} is among them once a command has its date
 */
public record Globals(Map<String, String> variables, Map<String, Macro> macros) {
    public static final String TODAY = "today";

    Globals on(LocalDate today) {
        Map<String, String> all = new TreeMap<>(variables);
        all.put(TODAY, Sql.literal(Slice.of(today)));
        return new Globals(all, macros);
    }

    /** Returns the macros that some SQL calls, directly or not, each after those that it calls itself. */
    public List<Macro> calledBy(SqlText sql) {
        Set<Macro> called = new LinkedHashSet<>();
        if (!macros.isEmpty()) {
            sql.calls().forEach(call -> visit(call.name(), new ArrayList<>(), called));
        }
        return List.copyOf(called);
    }

    private void visit(String name, List<String> callers, Set<Macro> called) {
        Macro macro = macros.get(name);
        if (macro == null || called.contains(macro)) {
            return;
        }
        if (callers.contains(name)) {
            throw macro.place()
                    .error("a macro cannot call itself, and this one does: %s → %s."
                            .formatted(
                                    String.join(" → ", callers.subList(callers.indexOf(name), callers.size())), name));
        }
        callers.add(name);
        // The first name before a bracket is its own.
        macro.definition().calls().stream().skip(1).forEach(call -> visit(call.name(), callers, called));
        callers.remove(name);
        called.add(macro);
    }

    /** Returns those that these texts use. */
    public Globals usedBy(List<SqlText> texts) {
        Map<String, Macro> called = new TreeMap<>();
        texts.forEach(text -> calledBy(text).forEach(macro -> called.put(macro.name(), macro)));
        Map<String, String> used = new TreeMap<>(variables);
        used.keySet()
                .retainAll(
                        Stream.concat(texts.stream(), called.values().stream().map(Macro::definition))
                                .flatMap(text -> text.parameters().stream())
                                .map(SqlText.Token::name)
                                .collect(toSet()));
        return new Globals(used, called);
    }

    public boolean isEmpty() {
        return variables.isEmpty() && macros.isEmpty();
    }

    /** Returns the variables, and these literals too. */
    public Map<String, String> literalsWith(Map<String, String> others) {
        Map<String, String> all = new HashMap<>(variables);
        all.putAll(others);
        return all;
    }
}
