/** Runs the user's checks on the text of replies, away from the event loops. It is not API. */
@NullMarked
package dev.streamgauge.internal.check;

import org.jspecify.annotations.NullMarked;
