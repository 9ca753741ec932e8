/**
 * Implements the flags and the result file of {@code vllm bench serve}. The command line is the API; these classes are
 * not.
 */
@NullMarked
package dev.streamgauge.toolkit.vllm.internal;

import org.jspecify.annotations.NullMarked;
