package dev.varve.shared.sql;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What an engine's parser found in a query. */
public sealed interface QueryOutline {
    /**
     * One SELECT.
     *
     * @param tables the tables that it names, less its own CTEs
     * @param outsideReads the calls that read files or tables which no parser can see
     * @param usesWholeRows whether a new column of an input can change more than the list of output columns
     * @param aliases the names that it both gives and uses, which a new column of an input would take over
     * @param bareNames the names that it uses without a table's, and that a new column of any input may therefore capture
     * @param mayUseWholeRows whether it has a less usual way to take a row as a value, such as {@code t.to_json()}
     */
    record Select(
            List<Reference> tables,
            List<Reference> outsideReads,
            boolean usesWholeRows,
            Set<String> aliases,
            Set<String> bareNames,
            boolean mayUseWholeRows,
            QueryShape shape)
            implements QueryOutline {
        /** That of SQL which names no table. */
        public static final Select NOTHING =
                new Select(List.of(), List.of(), false, Set.of(), Set.of(), false, QueryShape.NOTHING);

        /** Returns this outline for a query whose result may depend on any column of these relations. */
        public Select usingAllOf(List<QueryShape> relations) {
            return new Select(
                    tables, outsideReads, true, aliases, bareNames, true, new QueryShape.Opaque(relations, List.of()));
        }

        /** Returns whether the mere presence of this column in an input can change what the query gives. */
        public boolean dependsOn(String column) {
            return usesWholeRows || aliases.contains(column.toLowerCase(Locale.ROOT));
        }

        /** Returns whether an input's gaining this column can change what the query gave for older rows. */
        public boolean dependsOnNew(String column) {
            return dependsOn(column) || mayUseWholeRows || bareNames.contains(column.toLowerCase(Locale.ROOT));
        }
    }

    /** Not one valid SELECT. */
    record Invalid(String message, int line) implements QueryOutline {}

    /** A name as written, and its line in the query. */
    record Reference(String name, int line) {}
}
