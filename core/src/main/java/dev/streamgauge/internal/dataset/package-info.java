/**
 * This package makes the requests of a run: it generates random prompts of an exact length, samples files, and loads
 * the tokenizers that measure both. It is not API.
 */
@NullMarked
package dev.streamgauge.internal.dataset;

import org.jspecify.annotations.NullMarked;
