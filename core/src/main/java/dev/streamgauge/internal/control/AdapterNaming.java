package dev.streamgauge.internal.control;

/** Lists the ways in which engines expect a request to name the LoRA adapter that is to serve it. */
public enum AdapterNaming {
    /** The adapter's name stands in place of the model's, as in vLLM. */
    AS_MODEL,
    /** The model is {@code base:adapter}, as in SGLang. */
    AFTER_MODEL,
    /** The field {@code lora_request} gives the adapter's folder, as in TensorRT-LLM. */
    LORA_REQUEST,
    /** A request cannot choose an adapter by its name. */
    NONE
}
