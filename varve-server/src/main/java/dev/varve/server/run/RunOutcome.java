package dev.varve.server.run;

/** How a run stands, as a person should hear it. A run that has succeeded may still have left work undone, or rows out. */
public enum RunOutcome {
    QUEUED("queued"),
    RUNNING("running"),
    FAILED("failed"),
    CANCELLED("cancelled"),
    BLOCKED("blocked"),
    REJECTS("rows left out"),
    SUCCEEDED("succeeded");

    private final String label;

    RunOutcome(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }
}
