package dev.streamgauge.internal.control;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * Lists the engines that serve their model under whatever name a request gives. Each constant holds what the client
 * must know about that engine, whoever started the server.
 */
public enum KnownServer {
    SGLANG("SGLang", "sglang", AdapterNaming.AFTER_MODEL, 2),
    TENSORRT_LLM("TensorRT-LLM", "tensorrt_llm", AdapterNaming.LORA_REQUEST, 0),
    LLAMA_CPP("llama.cpp", "llamacpp", AdapterNaming.NONE, 0);

    final String title;
    final AdapterNaming adapterNaming;

    /** The {@code owned_by} value that the engine gives in {@code /v1/models}. */
    public final String owner;

    /** The number of context tokens that some releases of the engine reserve, so that requests cannot use them. */
    public final int reservedContextTokens;

    KnownServer(String title, String owner, AdapterNaming adapterNaming, int reservedContextTokens) {
        this.title = title;
        this.owner = owner;
        this.adapterNaming = adapterNaming;
        this.reservedContextTokens = reservedContextTokens;
    }

    static Optional<KnownServer> ownedBy(String owner) {
        return Stream.of(values()).filter(server -> server.owner.equals(owner)).findFirst();
    }
}
