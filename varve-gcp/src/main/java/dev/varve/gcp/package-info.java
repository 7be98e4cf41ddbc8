/**
 * BigQuery as a warehouse, and Cloud Storage for landing files. Both use Google's generated REST clients: the hand-written one for
 * BigQuery cannot ask for list inference in an upload.
 */
@NullMarked
package dev.varve.gcp;

import org.jspecify.annotations.NullMarked;
