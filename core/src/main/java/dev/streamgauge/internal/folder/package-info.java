/** Reads and writes the files of a sweep: its index, runs, profiles, verdicts and baseline. Not API. */
@NullMarked
package dev.streamgauge.internal.folder;

import org.jspecify.annotations.NullMarked;
