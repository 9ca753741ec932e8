/** Reads recipes in each supported format into a common draft, and writes recipes in Streamgauge's own YAML format. */
@NullMarked
package dev.streamgauge.toolkit.format.internal;

import org.jspecify.annotations.NullMarked;
