/**
 * This package builds a server's command from an engine, a GPU platform and an install location, and then starts and
 * supervises the server. It is not API.
 */
@NullMarked
package dev.streamgauge.internal.deploy;

import org.jspecify.annotations.NullMarked;
