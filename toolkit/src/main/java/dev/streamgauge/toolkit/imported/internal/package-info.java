/**
 * This package reads the results of other tools and of Streamgauge, and recognises each format by its content. It is
 * not API.
 */
@NullMarked
package dev.streamgauge.toolkit.imported.internal;

import org.jspecify.annotations.NullMarked;
