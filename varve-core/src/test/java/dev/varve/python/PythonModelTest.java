package dev.varve.python;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Progress;
import dev.varve.QueryResult;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Servers;
import dev.varve.ShowRequest;
import dev.varve.Story;
import dev.varve.TestReport;
import dev.varve.Varve;
import dev.varve.WhyRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class PythonModelTest {
    private static final String SECRET = "s3cr3t-of-the-api";
    private static final String MODEL = "import pyarrow as pa\ndef model(inputs, context):\n    ";
    private static final String TOTAL = "from rules.pay import factor\n" + MODEL
            + "return pa.table({'v': [sum(inputs['bronze.t']['v'].to_pylist()) * factor]})";

    @RegisterExtension
    final Story story = new Story(Map.of("API_TOKEN", SECRET))
            .withPython()
            .source("t", "")
            .deliver("t", D23, "id,v,note", "1,10,a", "2,20,b")
            .deliver("t", D24, "id,v,note", "1,11,a");

    private Story total() {
        story.write("rules/pay.py", "from .base import factor");
        story.write("rules/base.py", "factor = 2");
        return story.python("gold.py", "kind: snapshot; inputs: [{bronze.t: [v]}]", TOTAL);
    }

    private Story model(String settings, String body) {
        return story.python("gold.py", settings, MODEL + body);
    }

    @Test
    void onlyItsCodeItsModulesItsLockAndItsListedColumnsMakeItStale() {
        story.write("uv.lock", "one");
        total().set("python", "{command: '" + Servers.program("python-with-arrow") + "', lock: uv.lock}")
                .run();
        assertThat(story.rows("select v from gold.py order by _slice")).containsExactly("60", "22");

        story.write("rules/base.py", "# Twice.\nfactor  =  2\n");
        story.write("rules/unused.py", "x = 1");
        assertThat(story.deliver("t", D24, "id,v,note,more", "1,11,other,x")
                        .run()
                        .built())
                .isEmpty();
        assertThat(story.deliver("t", D24, "id,v,note", "1,12,a").builds("gold.py"))
                .containsExactly(D24);
        story.write("uv.lock", "two");
        assertThat(story.run().toString()).contains("the lock file changed");
        story.write("rules/base.py", "factor = 3");
        assertThat(story.run().toString()).contains("the module rules/base.py changed");
        assertThat(story.rows("select v from gold.py order by _slice")).containsExactly("90", "36");
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }

    @Test
    void storedCodeRunsOnlyWithConsent() {
        total().run();
        story.varve().upkeep().tag("reported");
        story.deliver("t", D23, "id,v,note", "1,15,a", "2,20,b").run();
        WhyRequest question = WhyRequest.of("gold.py").slice(D23).since("reported");
        assertThat(story.varve().why(question).toString()).contains("t_" + D23);

        story.write("rules/base.py", "factor = 3");
        story.run();
        assertThatThrownBy(() -> story.varve().why(question))
                .hasMessageContainingAll("rules/base.py", "--run-stored-code");
        assertThatThrownBy(() -> story.varve().reproduce("gold.py", D23, 0L)).hasMessageContaining("--run-stored-code");
        Varve consenting = story.varve().runningStoredCode();
        assertThat(consenting.reproduce("gold.py", D23, 0L).differences()).isEmpty();
        assertThat(consenting.why(question).toString()).contains("module rules/base.py", "105");
        assertThat(story.varve().lineage("gold.py", D23).toString()).contains("def model(inputs, context)");
    }

    @Test
    void storedCodeFindsARenamedInputUnderItsOldName() {
        total().run();
        story.withoutSource("t")
                .source("u", "files: 'landing/t_{date}*', was: bronze.t")
                .python("gold.py", "kind: snapshot; inputs: [{bronze.u: [v]}]", TOTAL.replace("bronze.t", "bronze.u"))
                .run();
        assertThat(story.varve()
                        .runningStoredCode()
                        .reproduce("gold.py", D23, 0L)
                        .differences())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "return inputs['every']",
                "return inputs.batches('every', 1)",
                "yield from inputs.batches('every', 1)",
                "import pandas; return inputs['every'].to_pandas(types_mapper=pandas.ArrowDtype)",
                "import polars; return polars.from_arrow(inputs['every'])"
            })
    void everyTypeComesBackUnchanged(String body) {
        String map = body.contains("polars") ? "" : ", map {'k': 1.50, 'j': null} as m";
        story.timezone("Europe/Berlin").model("every", "", """
                select true as b, (-128)::tinyint as t, 32767::smallint as s, 7 as i, 9007199254740995 as n, 0.1::float as f, 'nan'::double as d,
                  1234567890123456789012345678.0123456789::decimal(38,10) as wide, 1.5::decimal(4,1) as narrow, '007 ü😀' as text, '' as empty, '\\x00\\xFF'::blob as bytes,
                  date '0001-01-01' as day, timestamptz '2020-10-25 00:30:00.123456Z' as summer, timestamptz '2020-10-25 01:30:00Z' as winter,
                  [1, null] as list, [{a: [timestamptz '1969-12-31 23:59:59.999999Z'], "B": 'x'}, null] as nested %s
                union all by name select null::boolean as b""".formatted(map));
        model("inputs: every", body).run();
        assertThat(story.columns("gold.py")).isEqualTo(story.columns("every"));
        String query = "select q::varchar from (select * exclude (_inserted_at) from %s) q order by 1";
        assertThat(story.rows(query.formatted("gold.py"))).hasSize(2).isEqualTo(story.rows(query.formatted("every")));
    }

    @Test
    void theContextHasTheSliceAndTheListedVariables() {
        story.timezone("Asia/Tokyo")
                .set("vars", "{rate: 0.10, shops: [a, b], since: 2020-01-02, scale: 1e3, other: 1}");
        model(
                        "kind: snapshot; inputs: bronze.t; vars: [rate, shops, since, scale]",
                        "return pa.table({'x': [f'{context.slice!r} {context.start} {context.end} {context.today} {dict(context.vars)}']})")
                .runOn(D25);
        assertThat(story.latest("select x from gold.py"))
                .containsExactly(
                        "datetime.date(2020, 6, 24) 2020-06-24 00:00:00+09:00 2020-06-25 00:00:00+09:00 2020-06-25 {'rate': Decimal('0.10'), 'scale': 1000.0, 'shops': ['a', 'b'], 'since': datetime.date(2020, 1, 2), 'today': datetime.date(2020, 6, 25)}");
        story.set("vars", "{rate: 0.10, shops: [a, b], since: 2020-01-02, scale: 1e3, other: 2}");
        assertThat(story.runOn(D25).isIdle()).isTrue();
        assertThat(Story.built(story.runOn(D26), "gold.py")).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            print('{"error": 1}'); raise ValueError('no rate') ~ models/gold/py.py, line 7: ValueError: no rate
            import rules; rules.fail() ~ rules.py, line 2: ZeroDivisionError: division by zero (called from models/gold/py.py, line 7)
            return (1 ~ line 7: SyntaxError
            pass ~ line 6: model gave None
            yield from []; return inputs['bronze.t'] ~ it has both yield and return
            import pandas; return pandas.Series({'a': 1}).to_frame('v') ~ index has labels and no name
            return {'v': [1]} ~ model gave a dict
            import polars; return polars.LazyFrame({'v': [1]}) ~ Call collect()
            return pa.chunked_array([[1]]) ~ does not make a table
            return pa.table([[1], [2]], names=['v', 'V']) ~ two columns named v
            return pa.table({'v': pa.array([1], pa.duration('s'))}) ~ the column v has the type duration[s], which a Delta table lacks
            return pa.table({'v': pa.array([1], pa.timestamp('ns'))}) ~ the column v cannot be stored
            return pa.table({'w': [None]}) ~ the column w has no value that tells its type
            return [pa.table({'v': [1]}), pa.table({'v': [1.5]})] ~ differ in the column v
            return inputs.get('bronze.u') ~ 'bronze.u' is not under inputs in the header, which lists bronze.t
            return context.vars.get('rate', 1) ~ 'rate' is not under vars
            return getattr(context, 'today') ~ 'today' is not under vars
            open('varve.yaml') ~ A model reads only its inputs
            __import__('rules') ~ No module named 'rules'
            import sys; sys.path.append('ROOT'); __import__('rules'); return inputs['bronze.t'] ~ an edit of it would go unseen
            import sys; sys.exit(0) ~ SystemExit
            input() ~ EOFError
            import os; print('last words'); os._exit(3) ~ Python ended with the status 3 before it gave a result. Its last lines were: last words
            import os; os.kill(os.getpid(), 9) ~ Python was killed
            import os; raise OSError('401 for ' + os.environ['API_TOKEN']) ~ OSError: 401 for …
            """)
    void aFailureIsNamedAndKeepsTheRows(String body, String message) {
        story.write("rules.py", "def fail():\n    1 / 0");
        story.model("gold.py", "kind: snapshot", "select v from bronze.t").run();
        story.delete("models/gold/py.sql");
        model(
                "kind: snapshot; inputs: bronze.t",
                body.replace("ROOT", story.root().toString()));
        RunReport report = story.varve().run(RunRequest.all().slice(D23));
        assertThat(report.failed())
                .singleElement()
                .matches(failed -> failed.message().contains(message), message);
        assertThat(story.count("gold.py")).isEqualTo(3);
    }

    @Test
    void aPythonWithoutPyarrowSaysSo() {
        total().set("python", "{command: ['" + Servers.program("python-with-arrow") + "', -S]}");
        assertThat(story.failure()).contains("has no pyarrow");
    }

    @Test
    void aSliceWithoutValuesKeepsTheTablesTypes() {
        model(
                        "kind: snapshot; inputs: bronze.t",
                        "return pa.Table.from_pylist([{'v': v or None, 'l': [v or None]} for v in inputs['bronze.t']['v'].to_pylist() if v >= 0])")
                .run();
        story.deliver("t", D25, "id,v,note", "1,0,a").run();
        story.deliver("t", D26, "id,v,note", "1,-1,a").run();
        assertThat(story.columns("gold.py")).containsExactly("v long", "l array<long>");
        assertThat(story.count("gold.py")).isEqualTo(4);
    }

    @Test
    void noSliceSeesWhatAnotherLeftInAModule() {
        story.write("seen.py", "calls = []");
        story.deliverDays("t", 0, 5);
        model(
                        "kind: snapshot; sparse: true; inputs: bronze.t",
                        "import seen; seen.calls.append(1); return pa.table({'n': [len(seen.calls)]})")
                .run();
        assertThat(story.rows("select distinct n from gold.py")).containsExactly("1");
    }

    @Test
    void pandasKeepsANamedIndexAndLosesItsRowNumbers() {
        model("inputs: bronze.t", "f = inputs['bronze.t'].to_pandas(); return f.groupby('note')[['v']].sum()");
        story.python(
                        "gold.some",
                        "kind: snapshot; inputs: bronze.t",
                        MODEL + "f = inputs['bronze.t'].to_pandas(); return f.iloc[[0, 0, -1]]")
                .run();
        assertThat(story.rows("select note, v from gold.py")).containsExactly("a 11");
        story.python(
                        "gold.ids",
                        "kind: snapshot; inputs: bronze.t",
                        MODEL
                                + "import pandas; return pandas.DataFrame({'v': [5, 6]}, index=pandas.RangeIndex(1, 3, name='id'))")
                .python(
                        "gold.kinds",
                        "kind: table",
                        MODEL + "import polars; return polars.DataFrame({'a': ['x', None]}).cast(polars.Categorical)")
                .run();
        assertThat(story.latest("select id, v from gold.ids order by 1")).containsExactly("1 5", "2 6");
        assertThat(story.rows("select a from gold.kinds order by 1")).containsExactly("x", "null");
        assertThat(story.columns("gold.some")).containsExactly("id long", "v long", "note string");
    }

    @Test
    void itCanBeARunningTotalAMergeAndAHistory() {
        model(
                "kind: snapshot; inputs: [bronze.t, gold.py]; read: {gold.py: previous}; columns: {v: long}",
                "return pa.table({'v': [sum(v for rows in inputs.values() for v in rows['v'].to_pylist())]})");
        String pass = MODEL + "return inputs['bronze.t']";
        story.python("gold.history", "kind: scd2; key: id; inputs: bronze.t", pass)
                .python("gold.last", "kind: merge; key: id; inputs: bronze.t; expect: [{check: v > 0}]", pass)
                .python(
                        "gold.marked",
                        "kind: merge; key: id; watermark: {column: v}; inputs: bronze.t",
                        MODEL + "return inputs['bronze.t'].append_column('since', [[str(context.watermark)]])")
                .run();
        story.deliver("t", D25, "id,v,note", "2,12,a").run();
        assertThat(story.rows("select v from gold.py order by _slice")).containsExactly("30", "41", "53");
        assertThat(story.count("gold.history")).isEqualTo(4);
        assertThat(story.rows("select id, v from gold.last")).containsExactly("2 12");
        assertThat(story.rows("select id, since from gold.marked order by id")).containsExactly("1 None", "2 11");
    }

    @Test
    void itIsCheckedShownTestedAndPromoted() {
        total().run();
        story.write(
                "tests/py.yaml",
                "- {name: twice, given: {bronze.t: {2020-06-25: [{v: 4}]}}, expect: {gold.py: [{v: 8}]}}");
        assertThat(story.varve().test(List.of())).matches(TestReport::ok);
        assertThat(story.varve().columnInputs("gold.py", "v").toString())
                .contains("bronze.t")
                .doesNotContain("note");

        story.write("rules/base.py", "factor = = 5");
        assertThat(story.varve().check(List.of()).toString()).contains("rules/base.py", "SyntaxError");
        story.write("rules/base.py", "factor = 5");
        try (QueryResult shown = story.varve().show(ShowRequest.of("gold.py"))) {
            assertThat(shown.iterator().next().get(0)).isEqualTo(55L);
        }
        story.in("dev").run();
        assertThat(story.varve().asDefinedIn("dev").status().toString()).doesNotContain("changed");
        assertThat(story.promote("dev").succeeded()).isTrue();
        assertThat(story.latest("select v from gold.py")).containsExactly("55");
        assertThat(story.run().isIdle()).isTrue();
    }

    private static final String HANG = """
            import os, re, subprocess
                child = subprocess.Popen(['sleep', '300'])
                open('ROOT/pids.tmp', 'w').write(f'{os.getppid()} {os.getpid()} {child.pid}')
                os.rename('ROOT/pids.tmp', 'ROOT/pids')
                re.match('(a+)+b', 'a' * 99)""";

    private void awaitTheirEnd() throws IOException {
        for (String pid : Files.readString(story.root().resolve("pids")).split(" ", -1)) {
            Servers.await(
                    "the end of " + pid,
                    () -> ProcessHandle.of(Long.parseLong(pid))
                            .flatMap(process -> process.info().command())
                            .isEmpty());
        }
    }

    @Test
    void aTimeOutLeavesNoProcess() throws IOException {
        model("kind: table", HANG.replace("ROOT", story.root().toString()))
                .set("python", "{command: '" + Servers.program("python-with-arrow") + "', timeout: 4s}");
        assertThat(story.failure()).contains("has not ended after 4s", "python.timeout");
        awaitTheirEnd();
    }

    @Test
    void anAbortLeavesNoProcess() throws IOException {
        model("kind: table", HANG.replace("ROOT", story.root().toString()));
        RunReport report = story.varve()
                .reportingTo(new Progress() {
                    @Override
                    public boolean wantsToStop() {
                        return Files.exists(story.root().resolve("pids"));
                    }

                    @Override
                    public boolean wantsToAbort() {
                        return wantsToStop();
                    }
                })
                .run(RunRequest.all());
        assertThat(report.toString()).contains("cancelled");
        awaitTheirEnd();
    }

    @Test
    void aVarveThatIsKilledLeavesNoProcess() throws IOException {
        model("kind: table", HANG.replace("ROOT", story.root().toString()));
        Process varve = OneRun.start(story);
        Servers.await("the worker", () -> Files.exists(story.root().resolve("pids")));
        varve.destroyForcibly();
        awaitTheirEnd();
    }
}
