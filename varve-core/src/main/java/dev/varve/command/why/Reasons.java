package dev.varve.command.why;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.commit.RowDiff;
import dev.varve.project.Project;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.ValueText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts causes into the words of an answer, and fetches their changed rows and edits. */
final class Reasons {
    private static final int MOST_ROWS = 200;
    private static final int LINES_OF_CONTEXT = 2;

    private final Workspace workspace;
    private final Comparison comparison;
    private final Replay replay;
    private final boolean withEvidence;
    private final Map<List<Cause>, Answer.Reason> known = new HashMap<>();

    Reasons(Workspace workspace, Comparison comparison, Replay replay, boolean withEvidence) {
        this.workspace = workspace;
        this.comparison = comparison;
        this.replay = replay;
        this.withEvidence = withEvidence;
    }

    /** @param causes one, or several that work only together, or several of one source */
    Answer.Reason of(List<Cause> causes) {
        return known.computeIfAbsent(causes, this::describe);
    }

    private Answer.Reason describe(List<Cause> causes) {
        Cause main = causes.stream()
                .filter(cause -> cause.kind() == Cause.Kind.EDITED)
                .findFirst()
                .orElse(causes.get(0));
        Optional<Answer.Evidence> evidence = withEvidence ? Optional.of(evidence(causes)) : Optional.empty();
        if (causes.size() > 1
                && causes.stream()
                        .allMatch(
                                cause -> Steps.isOfSlice(cause) && cause.table().equals(main.table()))) {
            boolean isOneKind = causes.stream().allMatch(cause -> cause.kind() == main.kind());
            return new Answer.Reason(
                    isOneKind ? main.kind() : Cause.Kind.CORRECTED,
                    main.table(),
                    Slice.WHOLE,
                    Optional.empty(),
                    Words.count(causes.size(), main.subject().file().isEmpty() ? "slice" : "file"),
                    evidence);
        }
        Set<String> others = new LinkedHashSet<>();
        causes.stream().filter(cause -> !cause.equals(main)).forEach(cause -> others.add(cause.toString()));
        causes.forEach(cause -> others.addAll(cause.companions()));
        return new Answer.Reason(
                main.kind(),
                main.table(),
                main.subject().slice(),
                fileOf(main),
                Stream.of(main.subject().detail(), others.isEmpty() ? "" : "together with " + Words.list(others))
                        .filter(text -> !text.isEmpty())
                        .collect(Collectors.joining(", ")),
                evidence);
    }

    /** Returns the landing file, or the file of today's project in which the edit stands. */
    private Optional<String> fileOf(Cause cause) {
        if (cause.kind() != Cause.Kind.EDITED) {
            return Optional.of(cause.subject().file()).filter(file -> !file.isEmpty());
        }
        Project project = workspace.project();
        String detail = cause.subject().detail();
        if (cause.subject().table().isPresent()) {
            return project.definition(cause.table())
                    .filter(any -> detail.isEmpty())
                    .map(definition -> definition.place().file());
        }
        if (detail.startsWith(Recipe.MODULE)) {
            return Optional.of(detail.substring(Recipe.MODULE.length()));
        }
        return detail.startsWith(Recipe.VARIABLE)
                ? Optional.of(Project.FILE)
                : Optional.ofNullable(project.globals().macros().get(detail.substring(detail.indexOf(' ') + 1)))
                        .map(macro -> macro.place().file());
    }

    private Answer.Evidence evidence(List<Cause> causes) {
        List<Map<String, @Nullable Object>> rows = new ArrayList<>();
        long count = 0;
        Map<TableChange, List<Cause.ChangedRows>> byTable = causes.stream()
                .flatMap(cause -> cause.rows().stream())
                .collect(Collectors.groupingBy(Cause.ChangedRows::table, LinkedHashMap::new, Collectors.toList()));
        for (List<Cause.ChangedRows> changed : byTable.values()) {
            count += replay.over(List.of(), new BitSet(), mixed -> addRows(changed, mixed, rows));
        }
        return new Answer.Evidence(
                rows,
                count,
                causes.stream()
                        .flatMap(cause -> Stream.concat(ofSettings(cause).stream(), cause.edits().stream()))
                        .map(Reasons::diff)
                        .collect(Collectors.joining()));
    }

    /** Adds the first rows that differ, and returns how many do. */
    private long addRows(List<Cause.ChangedRows> changed, MixedRows mixed, List<Map<String, @Nullable Object>> rows) {
        TableChange table = changed.get(0).table();
        Function<Function<Cause.ChangedRows, List<Part>>, Relation> side = parts -> mixed.withAllColumns(
                table, changed.stream().map(parts).flatMap(List::stream).toList());
        Relation before = side.apply(Cause.ChangedRows::before);
        Relation after = side.apply(Cause.ChangedRows::after);
        Set<String> kept = Set.of(SystemColumns.SLICE, SystemColumns.OP.name(), SystemColumns.ROW.name());
        Schema columns = after.schema()
                .sharedWith(before.schema())
                .filter(name -> (!SystemColumns.includes(name) || kept.contains(name))
                        && !name.equals(RowDiff.CHANGE_TYPE.name()));
        List<String> key = workspace.project().definition(table.name()).map(RowDiff::keyOf).orElse(List.of()).stream()
                .filter(columns::has)
                .toList();
        Relation differing = RowDiff.between(before.as(columns), after.as(columns), key);
        List<String> order = key.isEmpty()
                ? columns.filter(kept::contains)
                        .filter(name -> !name.equals(SystemColumns.OP.name()))
                        .names()
                : key;
        List<String> names = Stream.concat(Stream.of(RowDiff.CHANGE_TYPE.name()), columns.names().stream())
                .toList();
        EngineSession session = mixed.context().session();
        session.query("SELECT %s FROM %s ORDER BY %s _change_type <> '%s', _change_type LIMIT %s"
                        .formatted(
                                Sql.names(names),
                                differing.from(),
                                order.isEmpty() ? "" : Sql.names(order) + ",",
                                RowDiff.BEFORE,
                                MOST_ROWS - rows.size()))
                .forEach(row -> rows.add(ValueText.object(names, row.values())));
        return session.count(differing);
    }

    /** A receipt has only a hash of a source's settings. Their text is in the definitions that the lake has kept. */
    private Optional<Cause.Edit> ofSettings(Cause cause) {
        if (cause.kind() != Cause.Kind.EDITED || !cause.subject().equals(Cause.Subject.of(cause.table(), ""))) {
            return Optional.empty();
        }
        TableChange table = comparison.table();
        Function<TableVersion, Optional<String>> textIn = version -> table.differences()
                .definitions()
                .of(version)
                .flatMap(definitions -> definitions.ofSource(cause.table()));
        return textIn.apply(table.before())
                .flatMap(then -> textIn.apply(table.after()).map(now -> new Cause.Edit("settings", then, now)));
    }

    private static String diff(Cause.Edit edit) {
        List<String> before = edit.before().strip().lines().toList();
        return UnifiedDiffUtils.generateUnifiedDiff(
                        edit.label() + ", before",
                        edit.label() + ", after",
                        before,
                        DiffUtils.diff(before, edit.after().strip().lines().toList()),
                        LINES_OF_CONTEXT)
                .stream()
                .map(line -> line + "\n")
                .collect(Collectors.joining());
    }
}
