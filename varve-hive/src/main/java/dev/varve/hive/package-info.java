/** Registers tables in a Hive metastore, over its Thrift protocol, in the way that Delta on Spark would. */
@NullMarked
package dev.varve.hive;

import org.jspecify.annotations.NullMarked;
