package dev.varve.cluster;

import dev.varve.landing.LandingZone;
import dev.varve.receipt.LandedFile;

/** Hashes a landing file where it will be read. */
public record HashJob() implements Job<LandingZone.Item, LandedFile> {
    @Override
    public LandedFile run(LandingZone.Item item, TaskContext context) {
        return context.lister().hashed(item);
    }
}
