package dev.varve.lake.python;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.project.PythonCode;
import dev.varve.project.PythonSettings;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Secrets;
import java.time.ZoneId;
import java.util.function.BooleanSupplier;

/** The port through which a project's Python is run. */
public interface Python {
    /** Starts a worker, or takes an idle one. Callers with the same purpose may follow each other on one worker. */
    Call open(String purpose, ZoneId zone);

    PythonSettings settings();

    /** The values of the environment's variables that must not be shown or stored. */
    Secrets secrets();

    /** One task of a worker's. */
    interface Call extends AutoCloseable {
        /**
         * Returns the worker's answer.
         *
         * @param label begins each line of the log that the code prints
         * @throws Failure if the code fails, or the worker ends, or is stopped
         */
        JsonNode ask(String task, PythonCode code, ObjectNode request, String label, BooleanSupplier aborted);

        @Override
        void close();
    }
}
