/** Varve's own code as tasks on a cluster: how a job travels, and a session whose statements run there. */
@NullMarked
package dev.varve.lake.cluster;

import org.jspecify.annotations.NullMarked;
