/** This package has the interfaces through which a module of your own adds an engine, a GPU platform or a profiler. */
@NullMarked
package dev.streamgauge.spi;

import org.jspecify.annotations.NullMarked;
