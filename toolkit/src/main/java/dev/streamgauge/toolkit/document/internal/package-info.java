/** Holds the content of a report, and writes it as text, HTML and other formats. These classes are not API. */
@NullMarked
package dev.streamgauge.toolkit.document.internal;

import org.jspecify.annotations.NullMarked;
