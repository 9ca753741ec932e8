/** This package reads and writes Streamgauge's own files: results, summaries and journals. It is not API. */
@NullMarked
package dev.streamgauge.internal.store;

import org.jspecify.annotations.NullMarked;
