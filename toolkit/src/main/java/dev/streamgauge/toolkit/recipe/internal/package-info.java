/** The recipe formats, and the way from a file to a plan to a run. Not API. */
@NullMarked
package dev.streamgauge.toolkit.recipe.internal;

import org.jspecify.annotations.NullMarked;
