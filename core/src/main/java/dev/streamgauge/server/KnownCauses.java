package dev.streamgauge.server;

import java.util.List;
import java.util.regex.Pattern;

/** What engines print when they fail, most telling first, and what to do about each. */
final class KnownCauses {
    record Cause(Pattern sign, String advice) {
        Cause(String sign, String advice) {
            this(Pattern.compile(sign), advice);
        }
    }

    /** The engine or the GPU is absent, which is a reason to skip a test. */
    static final Cause NO_GPU = new Cause(
            "Failed to infer device type|No (HIP|CUDA) GPUs are available|could not select device driver",
            "no GPU is usable; check the driver and the device variables");

    static final Cause NO_ENGINE = new Cause(
            "No module named '?(sglang|vllm|tensorrt_llm)'?($|\\))",
            "the engine is not installed for this Python; install it, or use Place.uv");

    static final List<Cause> ALL = List.of(
            new Cause(
                    "unrecognized arguments|No such option|error: invalid argument|Unexpected keyword argument|Extra inputs are not permitted",
                    "this version of the engine does not know a flag or option; remove or respell it"),
            new Cause(
                    "is less than desired GPU memory utilization",
                    "the GPU is busy; stop what holds it, or ask for less of its memory"),
            new Cause(
                    "(HIP|CUDA) out of memory|OutOfMemoryError|cudaMalloc failed|failed to allocate",
                    "out of memory; use more GPUs, a shorter context or smaller batches"),
            new Cause(
                    "No available memory for the cache blocks|To serve at least one request with the model|Not enough memory\\. Please try to increase",
                    "there is no room for the KV cache; give it more of the GPU's memory, or shorten the context"),
            new Cause(
                    "(Error|error).*User-specified max_model_len",
                    "the context is longer than the model allows; shorten it"),
            new Cause(
                    "must be divisible by tensor parallel size",
                    "the tensor parallel size does not divide the model's heads; choose another"),
            new Cause(
                    "is larger than the number of (available )?GPU|World size .* is larger than the number of",
                    "there are too few GPUs for the parallel sizes"),
            NO_GPU,
            NO_ENGINE,
            new Cause(
                    "Inconsistent GPU visibility env vars",
                    "HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES disagree; choose devices through a platform"),
            new Cause(
                    "[Aa]ddress already in use|couldn't bind HTTP server socket", "the port is taken; choose another"),
            new Cause(
                    "GatedRepoError|Cannot access gated repo",
                    "the model is gated; accept its licence on the Hub and set HF_TOKEN"),
            new Cause(
                    "RepositoryNotFoundError|is not a local folder and is not a valid model|Invalid repository ID or local directory|failed to open GGUF file",
                    "the model was not found; check its name or path"),
            new Cause(
                    "Timed out waiting for engine core",
                    "vLLM's own start timeout passed; raise VLLM_ENGINE_READY_TIMEOUT_S"),
            new Cause(
                    "Memory access fault by GPU|illegal memory access",
                    "a GPU kernel faulted; try another attention backend or engine version"),
            new Cause(
                    "(connect|permission denied).* [Dd]ocker (daemon|API)",
                    "Docker's daemon cannot be reached; start it, or join its group"));

    /** After these the engine is gone, though its API server may linger. */
    static final Pattern FATAL = Pattern.compile(
            "EngineCore encountered a fatal error|[Ww]orker proc \\S+ died unexpectedly|Engine core proc \\S+ died unexpectedly");

    private KnownCauses() {}
}
