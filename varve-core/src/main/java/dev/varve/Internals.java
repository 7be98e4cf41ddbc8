package dev.varve;

import dev.varve.project.Project;
import dev.varve.run.Order;
import dev.varve.run.Services;
import java.nio.file.Path;
import java.util.function.Supplier;

/** The way in for Varve's own modules. It is not part of the API, and may change in any release. */
public final class Internals {
    private Internals() {}

    /** A {@link Varve} that is given its project, and does not read it for each call. Closing it closes the services. */
    public static Varve open(Path root, Services services, Supplier<Project> project) {
        return new Varve(root, services, project, Progress.NONE);
    }

    /** Turns the inner packages' errors into the API's. */
    public static <T> T translating(Supplier<T> work) {
        return VarveException.translating(work);
    }

    public static Order order(RunRequest request) {
        return request.order();
    }
}
