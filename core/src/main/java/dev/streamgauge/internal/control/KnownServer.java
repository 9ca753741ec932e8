package dev.streamgauge.internal.control;

import java.util.Optional;
import java.util.stream.Stream;

/** The engines that serve their model under whatever name is asked for, and what the client must know of each, whoever started it. */
public enum KnownServer {
    SGLANG("SGLang", "sglang", AdapterSpelling.AFTER_MODEL, 2),
    TENSORRT_LLM("TensorRT-LLM", "tensorrt_llm", AdapterSpelling.LORA_REQUEST, 0),
    LLAMA_CPP("llama.cpp", "llamacpp", AdapterSpelling.NONE, 0);

    final String title;
    final AdapterSpelling adapterSpelling;

    /** The {@code owned_by} that it gives in {@code /v1/models}. */
    public final String owner;

    /** The tokens of its context that some of its releases keep from requests. */
    public final int spareContext;

    KnownServer(String title, String owner, AdapterSpelling adapterSpelling, int spareContext) {
        this.title = title;
        this.owner = owner;
        this.adapterSpelling = adapterSpelling;
        this.spareContext = spareContext;
    }

    static Optional<KnownServer> ownedBy(String owner) {
        return Stream.of(values()).filter(server -> server.owner.equals(owner)).findFirst();
    }
}
