package dev.varve;

import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.ValueText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spells an explanation as a query of its steps. */
final class ExplanationRows {
    private static final List<String> TEXTS = List.of("measure", "group", "step", "table", "slice", "file", "detail");
    private static final int MOST_DECIMALS = 18;

    private record Line(
            List<@Nullable String> texts, @Nullable BigDecimal amount) {}

    private ExplanationRows() {}

    static Relation of(Explanation explanation) {
        List<Line> lines = new ArrayList<>();
        for (Explanation.Figure figure : explanation.figures()) {
            String group = figure.group() == null ? null : ValueText.text(figure.group());
            BiConsumer<String, @Nullable BigDecimal> total = (step, amount) -> lines.add(new Line(
                    Arrays.asList(
                            figure.measure(),
                            group,
                            step,
                            explanation.table(),
                            explanation.slices().isEmpty() ? null : Slices.fold(explanation.slices()),
                            null,
                            explanation.where()),
                    amount));
            total.accept(explanation.since(), figure.before());
            figure.causes()
                    .forEach(cause -> lines.add(new Line(
                            Arrays.asList(
                                    figure.measure(),
                                    group,
                                    cause.kind(),
                                    cause.table(),
                                    cause.slice(),
                                    cause.file(),
                                    cause.detail()),
                            cause.effect())));
            if (figure.unexplained().signum() != 0) {
                total.accept("unexplained", figure.unexplained());
            }
            total.accept(explanation.until(), figure.after());
        }
        List<BigDecimal> amounts =
                lines.stream().flatMap(line -> Stream.ofNullable(line.amount)).toList();
        int scale = amounts.stream().mapToInt(BigDecimal::scale).max().orElse(0);
        int whole = amounts.stream()
                .mapToInt(amount -> amount.precision() - amount.scale())
                .max()
                .orElse(1);
        ColumnType type = scale > MOST_DECIMALS || scale + whole > ColumnType.Decimal.MAX_PRECISION
                ? Scalar.DOUBLE
                : new ColumnType.Decimal(ColumnType.Decimal.MAX_PRECISION, scale);
        Schema schema = new Schema(TEXTS.stream()
                        .map(name -> new Column(name, Scalar.STRING))
                        .toList())
                .plus(List.of(new Column("amount", type)));
        String values = lines.stream()
                .map(line -> Stream.concat(
                                line.texts.stream().map(text -> Sql.literal(text, Scalar.STRING)),
                                Stream.of(Sql.literal(line.amount == null ? null : line.amount.toPlainString(), type)))
                        .collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", "));
        return lines.isEmpty()
                ? Relation.empty(schema)
                : new Relation(
                        "SELECT * FROM (VALUES %s) AS steps(%s)".formatted(values, Sql.names(schema.names())), schema);
    }
}
