/** How results are held, audited, printed and stored. Not API. */
@NullMarked
package dev.streamgauge.result.internal;

import org.jspecify.annotations.NullMarked;
