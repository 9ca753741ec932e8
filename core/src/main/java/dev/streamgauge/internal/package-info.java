/**
 * Holds the utilities that Streamgauge's modules share, such as JSON, files, text and the redaction of secrets. It is
 * not API: anything here may change in any release.
 */
@NullMarked
package dev.streamgauge.internal;

import org.jspecify.annotations.NullMarked;
