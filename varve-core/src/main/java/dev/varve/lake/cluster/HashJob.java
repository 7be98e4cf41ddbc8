package dev.varve.lake.cluster;

import dev.varve.lake.landing.LandingZone;
import dev.varve.shared.receipt.LandedFile;

/** Hashes a landing file where it will be read. */
public record HashJob() implements Job<LandingZone.Item, LandedFile> {
    @Override
    public LandedFile run(LandingZone.Item item, TaskContext context) {
        return context.lister().hashed(item);
    }
}
