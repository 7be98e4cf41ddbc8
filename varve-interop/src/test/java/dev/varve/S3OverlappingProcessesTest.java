package dev.varve;

import dev.varve.teams.OverlappingProcessesTest;
import java.util.Map;
import java.util.stream.LongStream;

class S3OverlappingProcessesTest extends OverlappingProcessesTest {

    @Override
    protected Map<String, String> environment() {
        return Minio.get().environment("VARVE_LEASE_SECONDS", "6");
    }

    @Override
    protected String lake() {
        return "s3://" + Minio.get().newBucket() + "/lake";
    }

    @Override
    protected LongStream seeds() {
        return Seeds.of(1, 1);
    }
}
