package dev.varve.benchmarks;

import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** The daily job on Delta and Spark, in local mode: each day's exports are loaded, checked and joined. */
public final class SparkPeer {
    private static final String EMPLOYEES =
            "employee_id long, first_name string, last_name string, email string, department_code string, hired date, salary double, active boolean";

    private final SparkSession spark;
    private final Path project;

    private SparkPeer(SparkSession spark, Path project) {
        this.spark = spark;
        this.project = project;
    }

    /** @param arguments the project's folder, and then the days */
    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder()
                .master("local[*]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.ui.enabled", "false")
                .config("spark.sql.shuffle.partitions", "2")
                .config("spark.databricks.delta.snapshotPartitions", "1")
                .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
                .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
                .getOrCreate();
        SparkPeer peer = new SparkPeer(spark, Path.of(arguments[0]));
        for (int i = 1; i < arguments.length; i++) {
            peer.night(arguments[i]);
        }
        spark.stop();
    }

    private void night(String day) {
        Dataset<Row> employees = load("employees", EMPLOYEES, "employee_id", day);
        Dataset<Row> departments = load("departments", "department_code string, name string", "department_code", day);
        replace(
                employees.join(departments.withColumnRenamed("name", "department"), "department_code", "left"),
                "silver/staff",
                day);
        employees.unpersist();
        departments.unpersist();
    }

    private Dataset<Row> load(String name, String schema, String key, String day) {
        Dataset<Row> rows = spark.read()
                .option("header", true)
                .schema(schema)
                .csv(project.resolve("landing/" + name + "_" + day + ".csv").toString())
                .cache();
        if (!rows.groupBy(key).count().where("count > 1").isEmpty()) {
            throw new IllegalStateException(name + " repeats a key on " + day);
        }
        replace(rows, "bronze/" + name, day);
        return rows;
    }

    private void replace(Dataset<Row> rows, String table, String day) {
        rows.withColumn("_slice", functions.lit(day).cast("date"))
                .write()
                .format("delta")
                .mode("overwrite")
                .partitionBy("_slice")
                .option("replaceWhere", "_slice = '" + day + "'")
                .save(project.resolve("lake/" + table).toString());
    }
}
