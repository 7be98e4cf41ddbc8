/** SQL as a value: quoting, tokens, and queries whose columns are known. Nothing here runs a query. */
@NullMarked
package dev.varve.shared.sql;

import org.jspecify.annotations.NullMarked;
