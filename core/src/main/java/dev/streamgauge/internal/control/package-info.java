/**
 * Makes the calls to a server that are not measured, such as the checks before a run and the calls to its tokenizer. It
 * is not API.
 */
@NullMarked
package dev.streamgauge.internal.control;

import org.jspecify.annotations.NullMarked;
