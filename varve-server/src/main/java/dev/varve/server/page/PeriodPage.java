package dev.varve.server.page;

import dev.varve.Periods;
import dev.varve.VarveException;
import dev.varve.server.HttpError;
import dev.varve.server.StatusCache;
import dev.varve.shared.error.Failure;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What is closed, pending and missing, with the forms that close and reopen a period. */
public record PeriodPage(Site site, StatusCache statuses) {
    public void addTo(RoutesConfig routes) {
        routes.get("/periods", site.signedIn(context -> show(context, Optional.empty(), "")));
        routes.post("/periods", site.form(this::change));
    }

    private void change(Context context) {
        try {
            String period = Site.field(context, "period")
                    .orElseThrow(() -> HttpError.badRequest("Name a period, such as 2024-03."));
            List<String> selectors = Site.field(context, "select")
                    .map(text -> List.of(text.split("\\s+", -1)))
                    .orElse(List.of());
            Periods usual = site.project().varve().periods();
            Periods periods = Site.field(context, "allow_missing").isPresent() ? usual.allowingMissing() : usual;
            Periods.Report report = Site.field(context, "reopen").isPresent()
                    ? periods.reopen(period, selectors)
                    : periods.close(period, selectors);
            statuses.latest();
            show(context, Optional.of(report), "");
        } catch (VarveException | HttpError e) {
            show(context, Optional.empty(), Failure.messageOf(e));
        }
    }

    private void show(Context context, Optional<Periods.Report> report, String error) {
        site.show(
                context,
                "periods",
                Map.of(
                        "tables",
                                statuses.all().stream()
                                        .filter(table -> Stream.of(table.closed(), table.pending(), table.missing())
                                                .anyMatch(slices -> !slices.isEmpty()))
                                        .toList(),
                        "period", Site.field(context, "period").orElse(""),
                        "select", Site.field(context, "select").orElse(""),
                        "report", report,
                        "error", error));
    }
}
