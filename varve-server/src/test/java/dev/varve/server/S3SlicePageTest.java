package dev.varve.server;

import dev.varve.Minio;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class S3SlicePageTest extends SlicePageTest {
    @Override
    Map<String, String> environment() {
        return Minio.get().environment();
    }

    @Override
    String lake() {
        return "s3://" + Minio.get().newBucket() + "/lake";
    }
}
