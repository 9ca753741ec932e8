/** This package shows what a trace or a dataset would send, without using a server. It is not API. */
@NullMarked
package dev.streamgauge.toolkit.describe.internal;

import org.jspecify.annotations.NullMarked;
