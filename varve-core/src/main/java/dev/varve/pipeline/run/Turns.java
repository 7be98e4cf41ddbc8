package dev.varve.pipeline.run;

import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.execution.Blockers;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.shared.schema.TableName;
import java.util.Optional;
import java.util.function.Consumer;

/** Gives each table its turn, in which no other command writes it. */
interface Turns {

    /** What works on the lake as it is once the table is locked. */
    record Turn(Planner planner, PlanExecutor executor, Optional<WriteSession> writer) {}

    /** @throws WaitEnded if the command does not want to wait any longer */
    void take(TableName table, Consumer<Turn> work);

    /** For a dry run, which writes nothing. */
    static Turns withoutLocks(Planner planner, PlanExecutor executor) {
        return (table, work) -> work.accept(new Turn(planner, executor, Optional.empty()));
    }

    /** A table's failures are saved within its turn, so that whoever comes next knows of them. */
    static Turns of(RunContext run, Planner planner, PlanExecutor executor) {
        Blockers blockers = run.blockers();
        return (table, work) -> run.writer().inTurn(table, writer -> {
            if (writer.equals(run.writer())) {
                work.accept(new Turn(planner, executor, Optional.of(writer)));
            } else {
                blockers.catchUp(writer, table);
                work.accept(new Turn(
                        new Planner(writer.workspace(), writer.catalog()::state, blockers, writer.notes()),
                        new LakeExecutor(run.in(writer), writer.workspace(), Optional.empty()),
                        Optional.of(writer)));
            }
            blockers.save(writer, table::equals);
            return table;
        });
    }
}
