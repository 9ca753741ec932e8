/**
 * Spreads a recipe or a load over machines that share a folder, and merges their results. The commands are the API;
 * these classes are not.
 */
@NullMarked
package dev.streamgauge.toolkit.cluster.internal;

import org.jspecify.annotations.NullMarked;
