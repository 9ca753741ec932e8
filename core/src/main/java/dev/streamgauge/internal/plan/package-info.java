/** Declares every setting, and defines the plan that describes a run and is stored with its result. Not API. */
@NullMarked
package dev.streamgauge.internal.plan;

import org.jspecify.annotations.NullMarked;
