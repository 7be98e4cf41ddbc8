package dev.varve.cli;

import dev.varve.Explanation;
import dev.varve.Slices;
import dev.varve.shared.text.ValueText;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Why figures have changed, as small tables that can be pasted into a mail. */
record ExplanationText(Document document) {
    private static final int MOST_ROWS = 20;

    void print(Explanation answer) {
        List<Explanation.Figure> moved =
                answer.figures().stream().filter(Explanation.Figure::hasMoved).toList();
        for (Explanation.Figure figure : moved) {
            if (!figure.equals(moved.get(0))) {
                document.line("");
            }
            bridge(answer, figure);
        }
        List<Explanation.Figure> still =
                answer.figures().stream().filter(figure -> !figure.hasMoved()).toList();
        if (!still.isEmpty()) {
            if (!moved.isEmpty()) {
                document.line("");
            }
            document.line("The same %s and %s: %s."
                    .formatted(
                            answer.since(),
                            answer.until(),
                            Words.list(still.stream()
                                    .map(figure -> figure.name() + " = " + figure.format(figure.after()))
                                    .toList())));
        }
        if (answer.figures().isEmpty()) {
            document.line("No row counts, neither %s nor %s.".formatted(answer.since(), answer.until()));
        }
        if (answer.where() != null) {
            document.line("");
            document.line("It counts only the rows where " + answer.where() + ".");
        }
        if (!answer.leftOut().isEmpty()) {
            document.line("");
            document.line("Left out, as it has come since: %s. To count it, give --from and --to."
                    .formatted(Slices.fold(answer.leftOut())));
        }
        Set<String> shown = new HashSet<>();
        moved.stream()
                .flatMap(figure -> figure.causes().stream())
                .filter(cause -> shown.add(cause.kind() + cause.slice() + cause.name()))
                .forEach(this::evidence);
        document.warnings(answer.warnings());
    }

    private void bridge(Explanation answer, Explanation.Figure figure) {
        int kinds = figure.causes().stream()
                .mapToInt(cause -> cause.kind().length())
                .max()
                .orElse(0);
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of(answer.since(), figure.format(figure.before())));
        figure.causes()
                .forEach(cause -> lines.add(List.of(
                        StringUtils.rightPad(cause.kind(), kinds) + "  " + cause.name(),
                        figure.signed(cause.effect()))));
        if (figure.unexplained().signum() != 0) {
            lines.add(List.of("unexplained", figure.signed(figure.unexplained())));
        }
        lines.add(List.of(answer.until(), figure.format(figure.after())));
        document.table(List.of(answer.subject(), figure.name()), lines, 1);
    }

    private void evidence(Explanation.Cause cause) {
        Explanation.Evidence evidence = cause.evidence();
        if (evidence == null || (evidence.diff() == null && evidence.rows().isEmpty())) {
            return;
        }
        document.heading(cause.kind() + " " + cause.name());
        if (evidence.diff() != null) {
            document.listing("diff", evidence.diff());
        }
        if (!evidence.rows().isEmpty()) {
            List<String> columns = evidence.rows().stream()
                    .flatMap(row -> row.keySet().stream())
                    .distinct()
                    .toList();
            document.table(
                    columns,
                    evidence.rows().stream()
                            .limit(MOST_ROWS)
                            .map(row -> columns.stream()
                                    .map(column -> Optional.ofNullable(row.get(column))
                                            .map(ValueText::text)
                                            .orElse("NULL"))
                                    .toList())
                            .toList());
        }
        if (evidence.count() > MOST_ROWS) {
            document.line("");
            document.line("These are the first %s of %s. varve diff %s gives all."
                    .formatted(MOST_ROWS, TextTable.count(evidence.count(), "row"), cause.table()));
        }
    }
}
