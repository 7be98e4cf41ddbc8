/** {@code varve serve}: the API, the queue of runs and the schedule. The web page and Delta Sharing are the packages below. */
@NullMarked
package dev.varve.server;

import org.jspecify.annotations.NullMarked;
