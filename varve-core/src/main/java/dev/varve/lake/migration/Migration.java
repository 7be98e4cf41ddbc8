package dev.varve.lake.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.FormatUpgrade;
import dev.varve.lake.catalog.GroupDigests;
import dev.varve.lake.engine.Engine;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.text.Json;
import dev.varve.spi.ServerRecords;
import java.util.Map;
import java.util.function.Function;

/**
 * The one migration of lakes that earlier releases wrote. It changes no rows, only bookkeeping, and does so in memory as each version
 * of a table is read. So a lake that is only read needs no change on disk, and past versions read like new ones. The first run writes
 * the result in one commit for each table, which a crash cannot leave half done.
 *
 * <p>Each step recognises what it is for, and leaves all else alone, so it can be applied any number of times.
 */
public record Migration(Project project, Function<SqlDialect, Engine> engines) implements FormatUpgrade {
    @Override
    public TableSnapshot ofPast(TableSnapshot version) {
        if (!version.isManaged()) {
            return version;
        }
        TableSnapshot table = version;
        if (project.definitions().get(table.name()) instanceof Source source) {
            table = ZonedColumns.note(table, source);
            table = MissingSettings.addPattern(table, source);
            table = source.feed().isPresent() || table.position().isPresent()
                    ? table
                    : SettledNotations.moveToReceipts(table);
        }
        table = MissingSettings.addKeep(table, project);
        table = EarlyStamps.addUsedColumns(table, project);
        return EarlyStamps.addEventKeys(table);
    }

    /** Only a latest version is planned against, so no other is worth a scan of its inputs. */
    @Override
    public TableSnapshot ofLatest(TableSnapshot table, Catalog catalog) {
        return EarlyStamps.narrowGroupDigests(ofPast(table), new GroupDigests(catalog, engines, project.zone()));
    }

    @Override
    public Source asStored(Source declared, TableSnapshot table) {
        return ZonedColumns.applyTo(declared, table);
    }

    /** Returns how a server's jobs stand, where only format 1 has noted that. It kept one time for each job, and not the schedule that this belongs to. */
    public static JsonNode schedule(Storage lake, Project project) {
        Map<String, String> times = lake.read("_varve/jobs.json")
                .map(bytes -> Json.texts(Json.parse(new String(bytes, UTF_8))))
                .orElse(Map.of());
        ObjectNode jobs = Json.object();
        if (!times.isEmpty()) {
            project.serving().jobs().get().stream()
                    .filter(job -> times.containsKey(job.name()))
                    .forEach(job -> jobs.putObject(job.name())
                            .put("seen_to", times.get(job.name()))
                            .put("schedule", ServerRecords.scheduleOf(job.cron(), project.zone())));
        }
        return jobs;
    }
}
