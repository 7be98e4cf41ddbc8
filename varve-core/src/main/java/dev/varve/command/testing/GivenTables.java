package dev.varve.command.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.lake.lock.Waiting;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.commit.PendingSlice;
import dev.varve.pipeline.commit.TableUpdate;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.TestCase;
import dev.varve.project.TestProject;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Puts a step's given rows in place. A source's become a landing file for the next run, and any other table's are committed at once. */
record GivenTables(
        Lakehouse lakehouse, TestCase test, TestProject tables, Function<TableName, Optional<Schema>> known) {
    /** @param step its number, by which a later file takes the place of an earlier one */
    void give(TableName table, List<TestCase.Rows> slices, int step) {
        TableDefinition definition = lakehouse.project().definition(table).orElseThrow();
        if (definition instanceof Source source) {
            slices.forEach(rows -> land(source, rows, step));
        } else {
            lakehouse.write(
                    Waiting.SILENTLY,
                    writer -> writer.engines()
                            .work(writer.scratch(), context -> commit((Model) definition, slices, writer, context)));
        }
    }

    private void land(Source source, TestCase.Rows rows, int step) {
        String text =
                rows.text().orElseGet(() -> Json.array().addAll(rows.listed()).toString());
        Path file = lakehouse
                .project()
                .root()
                .resolve(TestProject.folder(source.name(), rows.slice()))
                .resolve("step" + step + (text.matches("(?s)\\s*[\\[{].*") ? ".json" : ".csv"));
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            Files.writeString(file, text, source.intake().dialect().encoding().orElse(UTF_8));
        } catch (IOException e) {
            throw Failure.cannot("write the rows of " + rows.place(), e);
        }
    }

    private LiteralRows literal(TableName table, TestCase.Rows rows, QueryContext context) {
        LiteralRows literal = LiteralRows.of(rows, context);
        return tables.slicedBy(table).map(column -> literal.dated(column, rows)).orElse(literal);
    }

    private TableUpdate commit(Model model, List<TestCase.Rows> slices, WriteSession writer, QueryContext context) {
        ResolvedModel resolved = ResolvedModel.of(lakehouse.project(), model);
        Schema columns = known.apply(model.name())
                .orElseGet(() -> LiteralRows.concat(test.given(model.name())
                                .map(rows -> literal(model.name(), rows, context))
                                .toList())
                        .inferred());
        if (columns.columns().isEmpty()) {
            throw slices.get(0)
                    .place()
                    .error("nothing tells the columns of %s. Give it a row, or a header after |."
                            .formatted(model.name()));
        }
        List<PendingSlice> pending = new ArrayList<>();
        for (TestCase.Rows rows : slices) {
            Relation given = literal(model.name(), rows, context)
                    .within(columns, model.name(), rows.place())
                    .as(columns);
            try {
                ParquetOutput written = context.write(resolved.output(
                        given, rows.slice(), List.of(), context.clock().instant()));
                pending.add(PendingSlice.of(
                        rows.slice(),
                        new Receipt.Computed(resolved.recipe().hash(), List.of(), false),
                        PartitionFiles.of(rows.slice(), List.of(written)),
                        List.of()));
            } catch (Failure e) {
                throw rows.place().error(Failure.messageOf(e));
            }
        }
        TableUpdate update = new TableUpdate(
                        "BUILD", columns.data().plus(resolved.systemColumns()), pending, List.of(), List.of())
                .with(bookkeeping -> bookkeeping.addRecipe(resolved.recipe()));
        update.commit(writer, model);
        return update;
    }
}
