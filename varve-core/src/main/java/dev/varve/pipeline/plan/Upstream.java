package dev.varve.pipeline.plan;

import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import java.util.Optional;

/** What a model's planner may ask about the tables before it, beyond the inputs that the model has now. */
public interface Upstream {
    TableState state(TableName table);

    /** The inputs of any resolved model, such as one that was restored from an older recipe. */
    Inputs inputs(ResolvedModel resolved);

    /** The model that writes this table or its rejects, if one does. */
    Optional<ResolvedModel> resolved(TableName table);
}
