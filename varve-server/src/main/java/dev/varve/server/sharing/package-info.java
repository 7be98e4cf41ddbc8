/** The Delta Sharing protocol, in its Parquet response format. A recipient's token reaches its own shares and nothing else. */
@NullMarked
package dev.varve.server.sharing;

import org.jspecify.annotations.NullMarked;
