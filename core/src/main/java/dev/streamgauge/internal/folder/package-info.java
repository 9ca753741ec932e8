/** The folder of a sweep, and the files that hold its index, its verdicts and its baseline. */
@NullMarked
package dev.streamgauge.internal.folder;

import org.jspecify.annotations.NullMarked;
