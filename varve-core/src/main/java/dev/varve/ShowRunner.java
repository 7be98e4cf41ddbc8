package dev.varve;

import dev.varve.command.inspect.SlicePreview;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.Model;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;

/** One call of {@link Varve#show}. */
record ShowRunner(Lakehouse lakehouse, ShowRequest request, Progress progress) {
    QueryResult run() {
        Lakehouse dated = lakehouse.on(request.date);
        Model model = SlicePreview.model(lakehouse.project(), request.model);
        String limit = request.limit == Long.MAX_VALUE ? "" : " LIMIT " + request.limit;
        if (model.isView()) {
            if (request.unmet.isPresent()) {
                throw new UserError(model.name() + " is a view, and has no expectations. Leave out --unmet.");
            }
            SqlRequest query = SqlRequest.of("FROM " + Sql.name(model.name()) + limit)
                    .asOf(request.slice.map(Slice::toString).orElse("latest"));
            return new SqlRunner(dated, query, progress).run();
        }
        Workspace workspace = dated.read();
        Scratch scratch = workspace.storage().readersScratch();
        try {
            SlicePreview preview = new SlicePreview(
                    workspace, model, request.date.orElse(workspace.today()), scratch, progress::warning);
            ParquetOutput written = request.unmet
                    .map(name -> preview.unmet(request.slice, name))
                    .orElseGet(() -> preview.rows(request.slice));
            Schema given = preview.givenColumns(request.slice);
            return QueryResult.owning(workspace.engines().session(), session -> {
                Relation rows = session.scan(Scan.of(written))
                        .as(new Schema(written.schema().data().columns().stream()
                                .map(column -> given.column(column.name())
                                        .filter(own -> own.type().zoned().equals(column.type()))
                                        .orElse(column))
                                .toList()));
                return new QueryResult(session, new Relation(rows.select() + limit, rows.schema()), scratch::close);
            });
        } catch (RuntimeException e) {
            scratch.close();
            throw e;
        }
    }
}
