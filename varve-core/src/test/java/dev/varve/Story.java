package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A project in a folder of its own, so that a test can read as a story: these files arrive, this runs, these rows result. */
public final class Story implements AutoCloseable, AfterEachCallback {
    public static final String D23 = "2020-06-23";
    public static final String D24 = "2020-06-24";
    public static final String D25 = "2020-06-25";
    public static final String D26 = "2020-06-26";

    /** The interoperability module runs the tests of loading once more, with this set. */
    public static final boolean LOADS_ON_SPARK = Boolean.getBoolean("varve.test.loadsOnSpark");

    private final Path root;
    private final Varve varve;
    private final Map<String, String> sources = new TreeMap<>();
    private final Map<String, String> top = new TreeMap<>();

    public Story() {
        this(Map.of());
    }

    public Story(Map<String, String> environment) {
        try {
            root = Files.createTempDirectory("story-").toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        varve = Varve.open(root, environment);
        write("varve.yaml", "");
    }

    private Story(Path root, Varve varve) {
        this.root = root;
        this.varve = varve;
    }

    /** The same project as an environment has it, to run and to query. */
    public Story in(String environment) {
        return new Story(root, varve.in(environment));
    }

    /** The project as it is now, on the same lake and files, whatever is edited later: a main branch. */
    public Story fixed() {
        return new Story(root, varve.keepingTo(varve.project()));
    }

    public RunReport promote(String environment) {
        RunReport report = varve.environments().promote(environment, RunRequest.all());
        assertThat(report.failed()).isEmpty();
        return report;
    }

    public Story withoutSource(String name) {
        sources.remove(name);
        return configure();
    }

    public Path root() {
        return root;
    }

    public Varve varve() {
        return varve;
    }

    /** Throws the first mistake in the project's files, whatever the lake holds. */
    public void requireNoMistake() {
        Internals.translating(() -> varve.lakehouse().project().requireWhole());
    }

    public Story timezone(String zone) {
        return set("timezone", zone);
    }

    /** A setting at the top of varve.yaml. */
    public Story set(String name, String value) {
        top.put(name, name + ": " + value + "\n");
        return configure();
    }

    /** Defines or redefines bronze.NAME, which reads landing/NAME_{date}.* unless its settings name other files. */
    public Story source(String name, String settings) {
        String files =
                settings.matches("(?s).*(files|kafka|jdbc|python):.*") ? "" : "files: 'landing/" + name + "_{date}*', ";
        String engine = LOADS_ON_SPARK && !settings.matches("(?s).*(engine|kafka|jdbc|python|delta):.*")
                ? "engine: spark, "
                : "";
        sources.put(name, "  bronze." + name + ": {" + engine + files + settings + "}\n");
        return configure();
    }

    private Story configure() {
        write("varve.yaml", String.join("", top.values()) + "sources:\n" + String.join("", sources.values()));
        return this;
    }

    /** Settings are parted by semicolons. */
    public Story model(String table, String settings, String query) {
        write(
                "models/" + table.replace('.', '/') + ".sql",
                "/*---\n" + settings.replace("; ", "\n") + "\n---*/\n" + query + "\n");
        return this;
    }

    /** Names a Python that has pyarrow, Polars and pandas, or skips the test. */
    public Story withPython() {
        return set("python", "{command: '" + Servers.program("python-with-arrow") + "'}");
    }

    /** A Python model. Its code begins in the third line after its settings, which are parted by semicolons. */
    public Story python(String table, String settings, String code) {
        write(
                "models/" + table.replace('.', '/') + ".py",
                "# ---\n# " + settings.replace("; ", "\n# ") + "\n# ---\n" + code + "\n");
        return this;
    }

    public Story land(String name, String... lines) {
        write("landing/" + name, Stream.of(lines).map(line -> line + "\n").collect(joining()));
        return this;
    }

    /** Lands a day's CSV file for a source. */
    public Story deliver(String source, String day, String... lines) {
        return land(source + "_" + day + ".csv", lines);
    }

    public Path write(String path, String text) {
        return write(path, text.getBytes(UTF_8));
    }

    public Path write(String path, byte[] content) {
        try {
            Files.createDirectories(root.resolve(path).getParent());
            return Files.write(root.resolve(path), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void delete(String path) {
        assertThat(FileUtils.deleteQuietly(root.resolve(path).toFile()))
                .as("deleted " + path)
                .isTrue();
    }

    /** A run that must succeed. */
    public RunReport run(RunRequest request) {
        RunReport report = varve.run(request);
        assertThat(report.failed()).isEmpty();
        return report;
    }

    public RunReport run(String... selectors) {
        return run(RunRequest.select(selectors));
    }

    /** The messages of a run that must fail. */
    public String failure() {
        RunReport report = varve.run(RunRequest.all());
        assertThat(report.failed()).as("failures").isNotEmpty();
        return report.failed().stream()
                .map(failed -> failed.table() + " " + failed.slice() + ": " + failed.message())
                .collect(joining("\n"));
    }

    /** The slices of a table that a run builds. */
    public List<String> builds(String table) {
        return built(run(), table);
    }

    public static List<String> built(RunReport report, String table) {
        return report.built().stream()
                .filter(built -> built.table().equals(table))
                .map(built -> String.valueOf(built.slice()))
                .toList();
    }

    /** Each row as its values with spaces between them. */
    public List<String> rows(String query) {
        return rows(SqlRequest.of(query));
    }

    public List<String> rows(SqlRequest request) {
        try (QueryResult result = varve.sql(request)) {
            return result.toList().stream()
                    .map(row -> row.stream().map(String::valueOf).collect(joining(" ")))
                    .toList();
        }
    }

    public List<String> latest(String query) {
        return rows(SqlRequest.of(query).asOf("latest"));
    }

    /** Each column that is not Varve's own, as its name and type. */
    public List<String> columns(String table) {
        return varve.describe(table).columns().stream()
                .filter(column -> !column.name().startsWith("_"))
                .map(column -> column.name() + " " + column.type())
                .toList();
    }

    /** Every file of the lake's tables, with its size. */
    public List<String> lakeFiles() {
        Path lake = root.resolve("lake");
        return !Files.exists(lake)
                ? List.of()
                : FileUtils.listFiles(lake.toFile(), null, true).stream()
                        .map(file -> file + " " + file.length())
                        .filter(file -> !file.contains("_varve"))
                        .sorted()
                        .toList();
    }

    /** The first days of 2024, from 0. */
    public static String day(int number) {
        return LocalDate.of(2024, 1, 1).plusDays(number).toString();
    }

    /** One file a day, from the first day up to but without the last, whose one row has the id 1 and the day's number as v. */
    public Story deliverDays(String source, int first, int last) {
        IntStream.range(first, last).forEach(number -> deliver(source, day(number), "id,v", "1," + number));
        return this;
    }

    public RunReport runOn(String date) {
        return run(RunRequest.all().date(LocalDate.parse(date)));
    }

    /** The warnings of a run that must succeed. */
    public String warnings() {
        return String.join("\n", run().warnings());
    }

    public long count(String table) {
        return Long.parseLong(rows("select count(*) from " + table).get(0));
    }

    /** The files below a folder of the project whose names end so, in order. */
    public List<Path> files(String folder, String extension) {
        return FileUtils.listFiles(root.resolve(folder).toFile(), new String[] {extension}, true).stream()
                .map(File::toPath)
                .sorted()
                .toList();
    }

    /** Two daily exports and their join. The employees of the 25th have not come. */
    public Story hr() {
        source("employees", "key: id").source("departments", "key: code");
        model(
                "silver.staff",
                "kind: snapshot; key: id",
                "select e.id, d.name from bronze.employees e left join bronze.departments d using (code)");
        deliver("employees", D23, "id,code", "1,HR", "2,IT")
                .deliver("employees", D24, "id,code", "1,IT", "2,IT", "3,HR");
        deliver("departments", D23, "code,name", "HR,Personnel", "IT,Computing")
                .deliver("departments", D24, "code,name", "HR,Personnel", "IT,Computing");
        return deliver("departments", D25, "code,name", "HR,People", "IT,Computing");
    }

    public List<String> staff(String day) {
        return rows("select id, name from silver.staff where _slice = '" + day + "' order by id");
    }

    @Override
    public void afterEach(ExtensionContext context) {
        close();
    }

    @Override
    public void close() {
        varve.close();
        FileUtils.deleteQuietly(root.toFile());
    }

    public static byte[] gzip(byte[] content) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }
}
