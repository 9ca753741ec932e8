/** This package implements the CUDA platform and the TensorRT-LLM engine. It is not API. */
@NullMarked
package dev.streamgauge.cuda.internal;

import org.jspecify.annotations.NullMarked;
