/** The declaration of every setting, and the plan that a result stores. Not API. */
@NullMarked
package dev.streamgauge.internal.plan;

import org.jspecify.annotations.NullMarked;
