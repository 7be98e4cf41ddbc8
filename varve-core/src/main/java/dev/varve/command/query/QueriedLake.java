package dev.varve.command.query;

import dev.varve.lake.catalog.TimeTravel;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.Definitions;
import dev.varve.project.Globals;
import dev.varve.project.Grants;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlText;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The lake as a query is to see it: now, or at the moment that {@code --at} names, with the views, macros and variables of that moment. */
public final class QueriedLake {
    private final Project today;
    private final Workspace workspace;
    private final TimeTravel travel;
    private final Grants grants;
    private final Optional<TimeTravel.Moment> unrecorded;

    /** @param specifications as {@code --at} takes them */
    public QueriedLake(Workspace now, List<String> specifications, Grants grants) {
        Workspace tagged = now.at(specifications);
        Optional<TimeTravel.Moment> moment =
                new TimeTravel(tagged.catalog(), now.tags(), now.zone(), specifications).moment();
        Optional<Definitions> definitions =
                moment.flatMap(TimeTravel.Moment::definitions).flatMap(now.projectHistory()::read);
        this.today = now.project();
        this.grants = grants;
        this.workspace = moment.map(then -> tagged.definedBy(
                        definitions.orElse(today.text()), LocalDate.ofInstant(then.time(), now.zone())))
                .orElse(tagged);
        this.travel = new TimeTravel(workspace.catalog(), now.tags(), now.zone(), specifications);
        this.unrecorded = moment.filter(any -> definitions.isEmpty());
    }

    public Workspace workspace() {
        return workspace;
    }

    /** The tables that are given a version of their own. */
    public Set<TableName> named() {
        return travel.named();
    }

    TableSnapshot version(TableName table) {
        workspace.tables().stored(table);
        return travel.of(table);
    }

    /** Refuses a view whose text of that moment is not known. A reader is also refused an earlier text, which may show what its grant has ceased to. */
    void requireKnown(Model view) {
        requireRecorded("the view " + view.name());
        if (!view.reads().inputs().stream().allMatch(grants::cover) && !isAsToday(view)) {
            throw new Failure(
                    view.name() + " has been edited since, and only a reader of its inputs may see it as it was.");
        }
    }

    private boolean isAsToday(Model view) {
        return workspace.project().text().equals(today.text())
                || (today.definitions().get(view.name()) instanceof Model now
                        && now.isView()
                        && ResolvedModel.of(today, now)
                                .recipe()
                                .undatedHash()
                                .equals(ResolvedModel.of(workspace.project(), view)
                                        .recipe()
                                        .undatedHash()));
    }

    /** Refuses the macros and variables in some SQL if those of that moment are not known. */
    void requireKnown(SqlText sql) {
        Globals used = workspace.project().globals().usedBy(List.of(sql));
        used.macros().keySet().forEach(name -> requireRecorded("the macro " + name));
        used.variables().keySet().stream()
                .filter(name -> !name.equals(Globals.TODAY))
                .forEach(name -> requireRecorded("$" + name));
    }

    private void requireRecorded(String what) {
        unrecorded.ifPresent(moment -> {
            throw new Failure(
                    "The lake does not know what %s was at %s, since it has kept the project's definitions only from a later run on. Today's could give another figure, so write it out in the query."
                            .formatted(what, moment.name()));
        });
    }
}
