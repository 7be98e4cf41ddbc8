/** The runs that a server is asked for: their queue, their progress and their records. */
@NullMarked
package dev.varve.server.run;

import org.jspecify.annotations.NullMarked;
