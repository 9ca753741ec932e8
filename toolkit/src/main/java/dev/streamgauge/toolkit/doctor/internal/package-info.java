/** This package finds what would stop or distort a run on this machine, without loading a model. It is not API. */
@NullMarked
package dev.streamgauge.toolkit.doctor.internal;

import org.jspecify.annotations.NullMarked;
