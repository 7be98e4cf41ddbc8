/** Where a lake's bytes live: the {@link dev.varve.lake.storage.Storage} port, and the local disk. */
@NullMarked
package dev.varve.lake.storage;

import org.jspecify.annotations.NullMarked;
