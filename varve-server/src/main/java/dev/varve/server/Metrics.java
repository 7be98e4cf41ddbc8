package dev.varve.server;

import dev.varve.Status;
import dev.varve.server.run.RunQueue;
import dev.varve.server.run.RunRecord;
import dev.varve.shared.text.Words;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Health and Prometheus metrics. They need no token, so they name no table. */
final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    Metrics(LiveProject project, RunQueue runs, StatusCache statuses) {
        new JvmMemoryMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
        Stream.of(RunRecord.State.SUCCEEDED, RunRecord.State.FAILED)
                .forEach(state -> FunctionCounter.builder("varve.runs", runs, queue -> (double) queue.ended(state))
                        .tag("state", Words.of(state))
                        .description("Runs that have ended")
                        .register(registry));
        Gauge.builder("varve.runs.open", runs::open)
                .description("Runs that are queued or running")
                .register(registry);
        Gauge.builder("varve.project.broken", () -> project.error().isPresent() ? 1 : 0)
                .description("1 while an edit has a mistake")
                .register(registry);
        Gauge.builder(
                        "varve.sources.overdue",
                        () -> statuses.all().stream()
                                .filter(Status.Table::overdue)
                                .count())
                .description("Sources past their fresh_within")
                .register(registry);
        Map.<String, ToIntFunction<Status.Table>>of(
                        "failed",
                        table -> table.failed().size(),
                        "blocked",
                        table -> table.blocked().size(),
                        "stale",
                        table -> table.stale().size())
                .forEach((state, count) -> Gauge.builder(
                                "varve.slices",
                                () -> statuses.all().stream().mapToInt(count).sum())
                        .tag("state", state)
                        .description("Slices that need attention")
                        .register(registry));
    }

    void addTo(RoutesConfig routes) {
        routes.get("/healthz", context -> Api.send(context, Map.of("status", "ok")));
        routes.get(
                "/metrics",
                context -> context.contentType("text/plain; version=0.0.4; charset=utf-8")
                        .result(registry.scrape()));
    }

    /** A caller chooses the path, so only its area is a label. */
    void count(Context context, Float milliseconds) {
        String area = Stream.of("api", "delta-sharing")
                .filter(known -> context.path().startsWith("/" + known))
                .findFirst()
                .orElse("other");
        registry.timer("varve.requests", "area", area, "status", String.valueOf(context.statusCode()))
                .record(Math.round(milliseconds * 1000), TimeUnit.MICROSECONDS);
    }
}
