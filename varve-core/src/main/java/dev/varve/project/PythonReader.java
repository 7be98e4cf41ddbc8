package dev.varve.project;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.QueryShape;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads a Python model. What it reads becomes SQL, one SELECT for each input and one for its variables, so that it is planned as any model is. */
record PythonReader(ProjectFiles files, QueryReader queries, BusinessCalendar calendar) {
    private static final Set<String> SETTINGS = Set.of("inputs", "vars");

    ModelReader.Draft read(TableName name, String file, String text) {
        FileLine place = new FileLine(file, 1);
        PythonHeader.misplaced(text).ifPresent(line -> {
            throw place.atLine(line)
                    .error("the settings must stand between two lines of # ---, with only comments before them.");
        });
        String yaml = PythonHeader.of(text);
        YamlValue header = YamlValue.parse(file, yaml, UnaryOperator.identity());
        header.get("engine").refuse("applies to SQL. A Python model runs on this machine.");
        if (header.get("kind").optional().filter("view"::equalsIgnoreCase).isPresent()) {
            throw header.get("kind").error("a view is read in place, which only SQL can be. Use kind: table.");
        }
        PythonCode code = new PythonCode(
                file,
                text,
                PythonFiles.importedBy(
                        file, text, path -> Optional.ofNullable(files.texts().get(path))),
                files.texts().getOrDefault(PythonFiles.LOCK, ""));
        return ModelReader.draft(
                name, header, yaml, SETTINGS, words -> query(place, header, code, words), queries, calendar);
    }

    private ModelQuery query(FileLine place, YamlValue header, PythonCode code, List<String> words) {
        Map<TableName, Integer> references = new TreeMap<>();
        Map<TableName, String> selects = new TreeMap<>();
        boolean seesAll = false;
        YamlValue inputs = header.get("inputs");
        for (YamlValue item : inputs.isMapping() ? List.of(inputs) : inputs.items()) {
            for (YamlValue entry : item.isMapping() ? item.entries() : List.of(item)) {
                TableName table = entry == item ? item.as(TableName::parse) : tableOf(entry);
                List<String> columns = entry == item ? List.of() : entry.texts();
                if (selects.put(table, PythonCode.select(table, columns)) != null) {
                    throw entry.error(table + " is listed twice. Remove one.");
                }
                references.put(table, entry.place().line());
                seesAll |= columns.isEmpty();
            }
        }
        List<QueryOutline.Select> outlines = selects.values().stream()
                .map(select -> queries.parse(new SqlText(select), line -> inputs.place(), "List tables by name."))
                .toList();
        SqlText sql = new SqlText(Stream.concat(selects.values().stream(), Stream.of(variables(header, code)))
                .collect(joining(";\n")));
        return new ModelQuery(
                place,
                sql,
                references,
                new QueryOutline.Select(
                        outlines.stream()
                                .flatMap(each -> each.tables().stream())
                                .toList(),
                        List.of(),
                        seesAll,
                        Set.of(),
                        Set.of(),
                        seesAll,
                        madeFromAll(outlines)),
                Stream.concat(sql.names().stream(), words.stream()).collect(toSet()),
                Optional.of(code));
    }

    /** Where the columns of a union by name are renamed by position, each may be made from any of them. An opaque shape would also use those that are not listed. */
    private static QueryShape madeFromAll(List<QueryOutline.Select> selects) {
        return new QueryShape.Alias(
                "",
                List.of("any"),
                new QueryShape.Union(
                        Stream.concat(
                                        Stream.of(QueryShape.NOTHING),
                                        selects.stream().map(QueryOutline.Select::shape))
                                .toList(),
                        true));
    }

    private static TableName tableOf(YamlValue entry) {
        return TableName.tryParse(entry.name())
                .orElseThrow(
                        () -> entry.error(Words.quote(entry.name()) + " is not a table name. Write schema.table."));
    }

    private String variables(YamlValue header, PythonCode code) {
        Set<String> known = queries.globals().variables().keySet();
        Set<String> names = new TreeSet<>();
        for (YamlValue item : header.get("vars").items()) {
            String name = item.text().toLowerCase(Locale.ROOT);
            if (!known.contains(name) && !name.equals(Globals.TODAY)) {
                throw item.error("there is no variable %s.%s Its value goes under vars in varve.yaml."
                        .formatted(item.text(), Words.suggestOrList(name, known)));
            }
            names.add(name);
        }
        if (code.has("context", ".", Globals.TODAY)) {
            names.add(Globals.TODAY);
        }
        return names.isEmpty() ? "select null" : names.stream().collect(joining(", $", "select $", ""));
    }
}
