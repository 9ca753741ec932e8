package dev.streamgauge.internal.engine;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists the known reasons for a server to fail, each with advice for the user. If a log matches several causes, the
 * first in this order is reported. The patterns here match libraries that engines share, and an engine adds its own
 * patterns in its {@code EngineTraits}. It also tells from a failure's message whether memory ran out or the machine is
 * at fault.
 */
public enum FailureCause {
    UNKNOWN_FLAG(
            "unrecognized arguments|No such option|Unexpected keyword argument|Extra inputs are not permitted",
            "this version of the engine does not know a flag or option; remove or respell it"),
    WRONG_ATTENTION(
            null,
            "the attention backend does not suit this model or GPU; remove --attention-backend, or the switch for unified attention"),
    BUSY_GPU(null, "the GPU is busy; stop what holds it, or ask for less of its memory"),
    OUT_OF_MEMORY(
            "(HIP|CUDA) out of memory|OutOfMemoryError|cudaMalloc failed|failed to allocate",
            "out of memory; use more GPUs, a shorter context or smaller batches"),
    NO_KV_CACHE(null, "there is no room for the KV cache; give it more of the GPU's memory, or shorten the context"),
    CONTEXT_TOO_LONG(null, "the context is longer than the model allows; shorten it"),
    HEADS_NOT_DIVISIBLE(null, "the tensor parallel size does not divide the model's heads; choose another"),
    TOO_FEW_GPUS(null, "there are too few GPUs for the parallel sizes"),
    NO_GPU(
            "No (HIP|CUDA) GPUs are available|could not select device driver",
            "no GPU is usable; check the driver and the device variables"),
    NOT_INSTALLED(null, "the engine is not installed for this Python; install it, or use Place.uv"),
    MASKS_DISAGREE(null, "HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES disagree; choose devices through a platform"),
    NO_HIP_MASK(
            "Please use HIP_VISIBLE_DEVICES instead of ROCR_VISIBLE_DEVICES",
            "Ray refuses ROCR_VISIBLE_DEVICES with no HIP mask; choose the ROCm platform, which sets both"),
    NO_MPI_SLOTS(
            "There are not enough slots available",
            "Open MPI has too few slots for the workers; set OMPI_MCA_rmaps_base_oversubscribe=1, or allocate more CPUs"),
    PORT_TAKEN("[Aa]ddress already in use", "the port is taken; choose another"),
    GATED_MODEL(
            "GatedRepoError|Cannot access gated repo",
            "the model is gated; accept its licence on the Hub and set HF_TOKEN"),
    NO_MODEL(
            "RepositoryNotFoundError|is not a local folder and is not a valid model",
            "the model was not found; check its name or path"),
    OWN_TIMEOUT(null, "vLLM's own start timeout passed; raise VLLM_ENGINE_READY_TIMEOUT_S"),
    KERNEL_FAULT(
            "Memory access fault by GPU|illegal memory access",
            "a GPU kernel faulted; try another attention backend or engine version"),
    NO_DOCKER(
            "(connect|permission denied).* [Dd]ocker (daemon|API)",
            "Docker's daemon cannot be reached; start it, or join its group"),
    NO_LIBRARY(
            "^ImportError: .*cannot open shared object file",
            "a native library was not found; check LD_LIBRARY_PATH, and that the engine was built for this GPU");

    /** In a failure's message, these words come before the advice. */
    public static final String INTRODUCTION = " Likely cause: ";

    final @Nullable String commonSign;
    public final String advice;

    FailureCause(@Nullable String commonSign, String advice) {
        this.commonSign = commonSign;
        this.advice = advice;
    }

    /** Returns whether a failure message that quotes a server's log shows an out-of-memory error, for any launcher. */
    public static boolean isOutOfMemory(String failure) {
        return Pattern.compile("(?i)out of memory|" + OUT_OF_MEMORY.commonSign)
                .matcher(failure)
                .find();
    }

    /** Whether a failure's message gives a cause that lies in the machine or its credentials, and that no setting of the server changes. */
    public static boolean isEnvironmentProblem(String failure) {
        return Stream.of(BUSY_GPU, NO_GPU, NOT_INSTALLED, PORT_TAKEN, GATED_MODEL, NO_MODEL, NO_DOCKER, NO_LIBRARY)
                .anyMatch(cause -> failure.contains(cause.advice));
    }

    /** Returns the log pattern of {@link #NOT_INSTALLED} for a Python package. */
    static String noModule(String name) {
        return "No module named '?" + name + "'?($|\\))";
    }
}
