/** Databases' tables as sources, whole or by a watermark. */
@NullMarked
package dev.varve.jdbc;

import org.jspecify.annotations.NullMarked;
