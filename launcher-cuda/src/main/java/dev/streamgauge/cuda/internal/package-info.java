/** The CUDA platform and the TensorRT-LLM engine. Not API. */
@NullMarked
package dev.streamgauge.cuda.internal;

import org.jspecify.annotations.NullMarked;
