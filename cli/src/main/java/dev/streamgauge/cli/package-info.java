/** The {@code streamgauge} command. Its flags and exit codes are the API; these classes are not. */
@NullMarked
package dev.streamgauge.cli;

import org.jspecify.annotations.NullMarked;
