/** What a report says, apart from how it is written. Not API. */
@NullMarked
package dev.streamgauge.toolkit.document.internal;

import org.jspecify.annotations.NullMarked;
