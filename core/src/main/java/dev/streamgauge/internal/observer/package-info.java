/** The observers that need only a server's address: its metrics page, live metrics and the watch for overload. Not API. */
@NullMarked
package dev.streamgauge.internal.observer;

import org.jspecify.annotations.NullMarked;
