/** The state of the public classes that say what to send and where. Not API. */
@NullMarked
package dev.streamgauge.internal.spec;

import org.jspecify.annotations.NullMarked;
