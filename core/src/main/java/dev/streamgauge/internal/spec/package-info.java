/** This package holds the state of the public classes that say what to send and where to send it. It is not API. */
@NullMarked
package dev.streamgauge.internal.spec;

import org.jspecify.annotations.NullMarked;
