/** Searches for the highest load that meets some objectives. */
@NullMarked
package dev.streamgauge.internal.search;

import org.jspecify.annotations.NullMarked;
