/** Runs benchmarks that are written down in files. Start at {@link dev.streamgauge.toolkit.recipe.Recipe}. */
@NullMarked
package dev.streamgauge.toolkit.recipe;

import org.jspecify.annotations.NullMarked;
