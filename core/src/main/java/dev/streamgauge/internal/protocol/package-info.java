/**
 * Describes the APIs that servers speak: how a request is written for each, and what its events mean. This package is
 * not API.
 */
@NullMarked
package dev.streamgauge.internal.protocol;

import org.jspecify.annotations.NullMarked;
