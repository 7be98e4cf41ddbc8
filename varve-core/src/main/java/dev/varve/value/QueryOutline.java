package dev.varve.value;

import java.util.List;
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
     */
    record Select(List<Reference> tables, List<Reference> outsideReads, boolean usesWholeRows, Set<String> aliases)
            implements QueryOutline {}

    /** Not one valid SELECT. */
    record Invalid(String message, int line) implements QueryOutline {}

    /** A name as written, and its line in the query. */
    record Reference(String name, int line) {}
}
