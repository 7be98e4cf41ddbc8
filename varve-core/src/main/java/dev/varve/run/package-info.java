/** Carries out plans: order, parallel slices, batches of commits, failures and progress. Also foresees a run, and checks the law. */
@NullMarked
package dev.varve.run;

import org.jspecify.annotations.NullMarked;
