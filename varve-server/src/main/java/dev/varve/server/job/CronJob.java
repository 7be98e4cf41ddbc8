package dev.varve.server.job;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.varve.InvalidRequestException;
import dev.varve.ProjectInfo;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import dev.varve.spi.ServerRecords;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.stream.Stream;

/** A job whose schedule has been understood. */
public record CronJob(ProjectInfo.Job settings, ExecutionTime times, ZoneId zone) {
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

    public static CronJob of(ProjectInfo.Job settings, ProjectInfo project, Instant now) {
        CronJob job = parse(settings, project);
        if (job.after(now).isEmpty()) {
            throw new UserError(settings.place() + ": " + Words.quote(settings.cron())
                    + " names a day that never comes, so the job " + settings.name() + " would never run.");
        }
        return job;
    }

    private static CronJob parse(ProjectInfo.Job settings, ProjectInfo project) {
        try {
            project.select(settings.select());
            if (!settings.publish().isEmpty()) {
                project.checkTargets(settings.publish());
            }
            return new CronJob(settings, ExecutionTime.forCron(PARSER.parse(settings.cron())), project.zone());
        } catch (InvalidRequestException e) {
            throw new UserError(settings.place() + ": " + Failure.messageOf(e));
        } catch (IllegalArgumentException e) {
            throw new UserError(
                    settings.place() + ": " + Words.quote(settings.cron())
                            + " is not a cron line. Give minute (0-59), hour (0-23), day, month and weekday, such as \"0 2 * * *\".");
        }
    }

    /** Returns a text that changes when its times do. */
    String schedule() {
        return ServerRecords.scheduleOf(settings.cron(), zone);
    }

    public String name() {
        return settings.name();
    }

    /**
     * As in Vixie cron, a job with set hours goes by the wall clock: it is not lost in the hour that spring skips, or doubled in the
     * one that autumn repeats. A job of every hour goes by the time that passes.
     */
    public Optional<Instant> after(Instant time) {
        if (settings.cron().matches("\\s*\\S+\\s+\\*\\s.*")) {
            ZoneOffset offset = zone.getRules().getOffset(time);
            return times.nextExecution(time.atZone(offset)).map(ZonedDateTime::toInstant);
        }
        return Stream.iterate(
                        times.nextExecution(LocalDateTime.ofInstant(time, zone).atZone(ZoneOffset.UTC)),
                        Optional::isPresent,
                        next -> next.flatMap(times::nextExecution))
                .map(wall -> wall.orElseThrow().toLocalDateTime().atZone(zone).toInstant())
                .filter(time::isBefore)
                .findFirst();
    }
}
