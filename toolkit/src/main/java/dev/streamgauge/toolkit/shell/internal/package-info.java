/**
 * Works out which commands bash would run for a script, without running any. A value that is not modelled exactly is
 * unknown, and an unknown value that reaches a server or a client is an error.
 */
@NullMarked
package dev.streamgauge.toolkit.shell.internal;

import org.jspecify.annotations.NullMarked;
