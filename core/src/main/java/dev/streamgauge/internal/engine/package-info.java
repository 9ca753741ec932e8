/**
 * This package has one driver for each engine, which knows the engine's command, versions and log lines. It is not API.
 */
@NullMarked
package dev.streamgauge.internal.engine;

import org.jspecify.annotations.NullMarked;
