/** Parses YAML into plain values whose errors name their file and line. */
@NullMarked
package dev.streamgauge.toolkit.yaml.internal;

import org.jspecify.annotations.NullMarked;
