package dev.varve;

import dev.varve.command.environment.EnvironmentTest;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class S3EnvironmentTest extends EnvironmentTest {
    @Override
    protected Map<String, String> variables() {
        return Minio.get().environment();
    }

    @Override
    protected String lake() {
        return "s3://" + Minio.get().newBucket() + "/lake";
    }
}
