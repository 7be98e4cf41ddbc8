/** Where a lake's bytes live: the {@link dev.varve.storage.Storage} port, and the local disk. */
@NullMarked
package dev.varve.storage;

import org.jspecify.annotations.NullMarked;
