/**
 * Holds the built-in observers that need only a server's address. They reset its prefix cache,
 * serve live metrics and watch for overload. This package is not API.
 */
@NullMarked
package dev.streamgauge.internal.observer;

import org.jspecify.annotations.NullMarked;
