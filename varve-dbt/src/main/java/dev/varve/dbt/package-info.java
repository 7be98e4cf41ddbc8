/** Writes a project from the manifest that dbt has compiled. */
@NullMarked
package dev.varve.dbt;

import org.jspecify.annotations.NullMarked;
