/** Jobs: their schedules, their retries and their alerts. */
@NullMarked
package dev.varve.server.job;

import org.jspecify.annotations.NullMarked;
