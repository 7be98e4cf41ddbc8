package dev.varve.shared.sql;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How columns pass through a query, as either engine's parser sees it. Names are in lower case. Whatever a parser does not know to be one of the
 * other shapes, it gives as {@link Opaque}.
 */
public sealed interface QueryShape {
    /** No table at all. */
    QueryShape NOTHING = new Join(List.of(), List.of());

    /** A table, a view or a CTE. */
    record Table(String name) implements QueryShape {}

    /** @param columns new names for its first columns */
    record Alias(String name, List<String> columns, QueryShape input) implements QueryShape {}

    /** Relations side by side, each under its own name. A later one may refer to those before it. */
    record Join(List<QueryShape> inputs, List<Term> conditions, RowByRow rowByRow) implements QueryShape {
        /** Creates an inner join. */
        public Join(List<QueryShape> inputs, List<Term> conditions) {
            this(inputs, conditions, RowByRow.BOTH);
        }
    }

    /** The sides of a join on which each row gives what it gives, whichever other rows that side has. */
    enum RowByRow {
        BOTH,
        LEFT,
        RIGHT,
        NEITHER;

        public boolean includes(int side) {
            return this == BOTH || this == (side == 0 ? LEFT : RIGHT);
        }
    }

    /**
     * A construct by which rows depend on each other, other than a plain {@code GROUP BY} or {@code DISTINCT}.
     *
     * @param construct as a message names it
     * @param within the columns in which such rows always agree
     */
    record Peers(String construct, List<List<String>> within) {
        public static final Peers LIMIT = new Peers("a limit", List.of());
        public static final Peers GROUPING_SETS = new Peers("an aggregate", List.of());
    }

    /**
     * @param conditions all that filters, groups or sorts. It may name the items too
     * @param ordinals the items by whose position, from 1, it groups or sorts
     * @param comparesRows whether all items decide which rows there are, as under {@code DISTINCT}
     */
    record Select(
            QueryShape from,
            List<Item> items,
            List<Term> conditions,
            List<Integer> ordinals,
            boolean comparesRows,
            List<Peers> peers)
            implements QueryShape {
        /** All columns of a relation, as they are. */
        public static Select allOf(QueryShape from) {
            return new Select(from, List.of(new Star("", Set.of())), List.of(), List.of(), false, List.of());
        }

        public Select comparing(List<Peers> more) {
            return new Select(
                    from,
                    items,
                    conditions,
                    ordinals,
                    comparesRows,
                    Stream.concat(peers.stream(), more.stream()).toList());
        }

        public Select narrowed(List<Term> more, List<Integer> moreOrdinals, boolean byRows) {
            return new Select(
                    from,
                    items,
                    Stream.concat(conditions.stream(), more.stream()).toList(),
                    Stream.concat(ordinals.stream(), moreOrdinals.stream()).toList(),
                    comparesRows || byRows,
                    peers);
        }
    }

    record Union(List<QueryShape> branches, boolean byName) implements QueryShape {}

    record With(String name, QueryShape definition, QueryShape body) implements QueryShape {}

    /** Its rows and all its columns may depend on the terms, and on every column of every table beneath it. */
    record Opaque(List<QueryShape> inputs, List<Term> terms) implements QueryShape {}

    /**
     * What an expression refers to.
     *
     * @param names each in the parts that its dots separate
     * @param values subqueries whose columns it uses
     * @param tests subqueries of which it only asks whether they have rows
     * @param star whether it may use any column in its scope
     */
    record Term(List<List<String>> names, List<QueryShape> values, List<QueryShape> tests, boolean star) {
        public static final Term EVERYTHING = new Term(List.of(), List.of(), List.of(), true);

        public static Term of(List<String> name) {
            return new Term(List.of(name), List.of(), List.of(), false);
        }

        public static Term of(QueryShape subquery, boolean onlyTested) {
            return new Term(
                    List.of(),
                    onlyTested ? List.of() : List.of(subquery),
                    onlyTested ? List.of(subquery) : List.of(),
                    false);
        }

        /** Everything that any of them refers to. */
        public static Term of(Stream<Term> some) {
            List<Term> terms = some.toList();
            return new Term(
                    terms.stream().flatMap(term -> term.names.stream()).toList(),
                    terms.stream().flatMap(term -> term.values.stream()).toList(),
                    terms.stream().flatMap(term -> term.tests.stream()).toList(),
                    terms.stream().anyMatch(Term::star));
        }
    }

    /** An entry of a select list. */
    sealed interface Item {}

    /** @param relation empty for all that are in scope */
    record Star(String relation, Set<String> except) implements Item {}

    /** @param name empty if the engine makes one up */
    record Value(String name, Term term, Form form) implements Item {}

    enum Form {
        /** A name, and nothing else. */
        COLUMN,
        EXPRESSION,
        /** It gives any number of rows and columns, as {@code unnest} does. */
        GENERATOR
    }
}
