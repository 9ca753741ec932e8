/** This package reads datasets in the layout of the Hugging Face Hub. */
@NullMarked
package dev.streamgauge.toolkit.hub;

import org.jspecify.annotations.NullMarked;
