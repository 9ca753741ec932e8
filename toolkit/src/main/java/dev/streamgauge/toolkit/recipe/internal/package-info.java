/** Turns a parsed recipe into a checked plan, then shows or runs that plan. This package is not API. */
@NullMarked
package dev.streamgauge.toolkit.recipe.internal;

import org.jspecify.annotations.NullMarked;
