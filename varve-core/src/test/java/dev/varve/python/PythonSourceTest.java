package dev.varve.python;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.varve.Story;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class PythonSourceTest {
    private static final String SECRET = "s3cr/et+of=the-api";

    @RegisterExtension
    final Story story = new Story(Map.of("API_TOKEN", SECRET)).withPython();

    private Story fetch(String settings, String... lines) {
        story.write(
                "fetch/t.py", "import datetime, decimal, os\ndef fetch(context):\n    " + String.join("\n    ", lines));
        return story.source("t", "python: fetch/t.py, " + settings);
    }

    @Test
    void recordsGoThroughTheOrdinaryIntake() {
        story.write("client.py", "FIRST = 9007199254740995");
        fetch(
                        "delivery: delta, key: id, columns: {amount: 'decimal(30,2)'}",
                        "import client, pyarrow",
                        "yield {'ID': client.FIRST, 'Amount': decimal.Decimal('1234567890123456789.10'), 'day': context.today, 'zip': '007'}",
                        "yield [{'ID': 2, 'zip': 'old'}, {'ID': 3, 'at': datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC), 'x': float('nan')}]",
                        "yield pyarrow.table({'ID': [2], 'zip': ['new']})")
                .model("now", "", "from bronze.t")
                .runOn(D23);
        assertThat(story.rows("select id, amount, day, zip, \"at\" from now order by id"))
                .containsExactly(
                        "2 null null new null",
                        "3 null null null 2020-01-02T00:00:00Z",
                        "9007199254740995 1234567890123456789.10 2020-06-23 007 null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            raise OSError(os.environ['API_TOKEN']) ~ fetch/t.py, line 5: OSError: …
            os.kill(os.getpid(), 9) ~ Python was killed
            yield 7 ~ fetch gave a int
            yield {'id': 9, 'x': b''} ~ a record holds a bytes
            context.state['since'] = datetime.date.today() ~ context.state cannot be stored as JSON
            context.state[1] = 1 ~ would come back changed
            context.state['next'] = '/page?key=' + os.environ['API_TOKEN'] ~ holds the value of API_TOKEN
            yield {'id': None} ~ key
            yield {'id': os.environ['API_TOKEN']} ~ …
            import urllib.parse; context.state['u'] = urllib.parse.quote(os.environ['API_TOKEN']) ~ holds the value of API_TOKEN
            return [{'id': 9}] ~ both yield and return
            """)
    void aFetchThatFailsStoresNeitherRowsNorState(String last, String message) {
        for (String line : List.of("pass", last, "pass")) {
            fetch(
                    "delivery: delta, key: id",
                    "context.state['n'] = context.state.get('n', 0) + 1",
                    "yield {'id': context.state['n']}",
                    line);
            if (line.equals(last)) {
                assertThat(story.failure()).contains(message).doesNotContain(SECRET);
            } else {
                story.run();
            }
        }
        assertThat(story.rows("select id from bronze.t order by 1")).containsExactly("1", "2");
        assertThat(story.files("lake", ".json"))
                .allSatisfy(file -> assertThat(file).content().doesNotContain(SECRET));
    }

    @Test
    void aFullFetchReplacesItsDayAndKeepsItsStateWithoutNews() {
        fetch("key: id", "n = context.state['n'] = context.state.get('n', 0) + 1", "return [{'id': 1, 'v': n // 3}]");
        assertThat(story.failure()).contains("keeps a state", "delivery: events or delta");
        story.source("t", "python: fetch/t.py, delivery: full, key: id").runOn(D23);
        assertThat(story.runOn(D23).isIdle()).isTrue();
        story.runOn(D23);
        story.runOn(D24);
        assertThat(story.rows("select _slice, v, _file from bronze.t order by 1"))
                .containsExactly(D23 + " 1 fetch/t.py", D24 + " 1 fetch/t.py");
    }

    @Test
    void aMissingFileIsNamed() {
        story.source("t", "python: fetch/none.py");
        assertThat(story.failure()).contains("There is no file fetch/none.py");
        assertThat(story.varve().check(List.of()).toString()).contains("There is no file fetch/none.py");
    }

    /** Each run is killed a little later after the API's last page than the one before, until one has committed. */
    @Test
    void aSourceThatIsKilledAtAnyMomentLoadsEachRecordOnce() throws IOException, InterruptedException {
        AtomicInteger records = new AtomicInteger();
        Semaphore pages = new Semaphore(0);
        HttpServer api = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        api.createContext("/", exchange -> {
            int after = Integer.parseInt(exchange.getRequestURI().getQuery());
            byte[] page = IntStream.rangeClosed(after + 1, Math.min(after + 1000, records.get()))
                    .mapToObj("{\"id\": %s, \"at\": \"2020-06-23T10:00:00Z\"}"::formatted)
                    .collect(joining(",", "[", "]"))
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(200, page.length);
            exchange.getResponseBody().write(page);
            exchange.close();
            pages.release();
        });
        api.start();
        try {
            fetch(
                    "delivery: events, event_time: at",
                    "import json, urllib.request",
                    "direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))",
                    "while page := json.load(direct.open(f'http://127.0.0.1:%s/?{context.state.get(\"after\", 0)}')):"
                            .formatted(api.getAddress().getPort()),
                    "    context.state['after'] = page[-1]['id']",
                    "    yield page");
            for (int delay : List.of(0, 300, 600, 900, 1200, 1500, 2000, 3000)) {
                records.addAndGet(1500);
                pages.drainPermits();
                Process run = OneRun.start(story);
                assertThat(pages.tryAcquire(2, TimeUnit.MINUTES)).isTrue();
                run.waitFor(delay, TimeUnit.MILLISECONDS);
                run.destroyForcibly().waitFor();
            }
            story.run();
        } finally {
            api.stop(0);
        }
        assertThat(story.rows("select count(*), count(distinct id) from bronze.t"))
                .containsExactly(records + " " + records);
    }
}
