/** Lists and hashes the files that arrive for a source, on a disk or in a bucket. */
@NullMarked
package dev.varve.lake.landing;

import org.jspecify.annotations.NullMarked;
