package dev.varve.server;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Servers;
import dev.varve.Story;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Airflow itself runs the example's DAG. */
@Tag("slow")
class AirflowTest {
    @RegisterExtension
    final Story story = new Story().hr();

    @Test
    void eachDataIntervalBuildsItsSlice(@TempDir Path home) throws InterruptedException {
        String airflow = Servers.program("airflow").toString();
        try (Served server = new Served(story)) {
            Map<String, String> environment = Map.of(
                    "AIRFLOW_HOME",
                    home.toString(),
                    "AIRFLOW__CORE__LOAD_EXAMPLES",
                    "False",
                    "PYTHONDONTWRITEBYTECODE",
                    "1",
                    "no_proxy",
                    "127.0.0.1",
                    "AIRFLOW__CORE__DAGS_FOLDER",
                    Path.of("../examples/airflow").toAbsolutePath().normalize().toString(),
                    "AIRFLOW_VAR_VARVE_URL",
                    server.base,
                    "AIRFLOW_VAR_VARVE_TOKEN",
                    Served.TOKEN);
            for (List<String> command : List.of(
                    List.of(airflow, "db", "migrate"),
                    List.of(airflow, "dags", "test", "staff", D24),
                    List.of(airflow, "dags", "test", "staff", D25))) {
                assertThat(Servers.start("airflow", environment, command).waitFor())
                        .as("see target/airflow.log")
                        .isZero();
            }
            assertThat(server.get("/api/runs")
                            .json()
                            .valueStream()
                            .map(run -> run.at("/report/built").findValuesAsText("slice")))
                    .containsExactly(List.of(D24), List.of(D23));
        }
    }
}
