package dev.varve;

import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps one Spark running for all tests that load on it. Each story would otherwise start and stop its own. */
public final class RunningSpark implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
        if (Story.LOADS_ON_SPARK) {
            SparkContext.getOrCreate(new SparkConf()
                    .setMaster("local[2]")
                    .setAppName("tests")
                    .set("spark.ui.enabled", "false")
                    .set("spark.driver.host", "127.0.0.1"));
        }
    }
}
