/** This package adds NVIDIA GPUs and TensorRT-LLM. Start at {@link dev.streamgauge.cuda.Cuda}. */
@NullMarked
package dev.streamgauge.cuda;

import org.jspecify.annotations.NullMarked;
