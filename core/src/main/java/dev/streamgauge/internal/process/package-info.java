/**
 * This package finds programs, starts child processes, and stops everything that those processes start. It is not API.
 */
@NullMarked
package dev.streamgauge.internal.process;

import org.jspecify.annotations.NullMarked;
