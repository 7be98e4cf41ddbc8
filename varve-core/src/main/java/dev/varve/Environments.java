package dev.varve;

import static dev.varve.VarveException.translating;

import dev.varve.command.environment.Environment;
import dev.varve.command.environment.EnvironmentDiff;
import dev.varve.command.environment.EnvironmentLake;
import dev.varve.command.environment.Promotion;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Lists, compares, promotes and removes a lake's environments. Get one from {@link Varve#environments}, and work in one with {@link Varve#in}. */
public final class Environments {
    /**
     * @param tables those of which it has a version of its own
     * @param used when a command last wrote to it
     */
    public record Info(String name, List<String> tables, long bytes, Instant used) {}

    private final Function<Consumer<String>, ProductionLake> production;
    private final Progress progress;
    private final boolean allowsLoss;

    /** @param production opens the lake, given where its warnings go */
    Environments(Function<Consumer<String>, ProductionLake> production, Progress progress, boolean allowsLoss) {
        this.production = production;
        this.progress = progress;
        this.allowsLoss = allowsLoss;
    }

    /** Returns these calls, of which {@link #drop} may take away deliveries whose files are gone. */
    public Environments allowingLoss() {
        return new Environments(production, progress, true);
    }

    /** Returns the environments, by name. */
    public List<Info> list() {
        return translating(() -> {
            ProductionLake lakehouse = production.apply(progress::warning);
            return Environment.all(lakehouse.project(), lakehouse.services()).stream()
                    .map(Environments::describe)
                    .toList();
        });
    }

    /**
     * Says what promoting an environment would change. It writes nothing.
     *
     * @param selectors as for a run; none for all tables
     */
    public EnvironmentReport diff(String name, List<String> selectors) {
        return translating(() -> {
            ProductionLake lakehouse = production.apply(progress::warning);
            return EnvironmentReport.of(
                    EnvironmentDiff.of(new EnvironmentLake(lakehouse, find(name, lakehouse)).read(), selectors));
        });
    }

    /** Runs in production, and adopts each slice of the environment whose receipt still holds. The environment stays. */
    public RunReport promote(String name, RunRequest request) {
        RunLog runLog = new RunLog();
        return translating(() -> {
            ProductionLake lakehouse = production.apply(runLog::warn);
            Promotion.run(lakehouse, find(name, lakehouse), request.spec(), runLog, new ProgressAdapter(progress));
            return RunReport.of(runLog);
        });
    }

    /** Removes an environment, and returns what it was. What production has adopted from it stays. */
    public Info drop(String name) {
        return translating(() -> {
            ProductionLake lakehouse = production.apply(progress::warning);
            Environment environment = find(name, lakehouse);
            Info info = describe(environment);
            List<String> lost =
                    allowsLoss ? List.of() : new EnvironmentLake(lakehouse, environment).irreplaceableDeliveries();
            if (!lost.isEmpty()) {
                throw new Failure(
                        "%s has deliveries that production lacks, and whose files are gone: %s. Nothing was changed. Put the files back and run in production, or add --allow-loss."
                                .formatted(environment.name(), String.join("; ", lost)));
            }
            environment.drop(new ProgressAdapter(progress));
            return info;
        });
    }

    private static Environment find(String name, ProductionLake lakehouse) {
        return Environment.existing(name, lakehouse.project(), lakehouse.services());
    }

    private static Info describe(Environment environment) {
        return new Info(
                environment.name(),
                environment.forks().names().stream().map(TableName::toString).toList(),
                environment.bytes(),
                environment.used());
    }
}
