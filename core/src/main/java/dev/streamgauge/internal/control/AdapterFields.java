package dev.streamgauge.internal.control;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.WorkloadException;
import java.util.Map;
import java.util.Optional;

/**
 * Works out the body fields that send a request to a LoRA adapter on a given engine. With the wrong fields, an engine
 * that accepts any model name would silently serve the base model.
 */
public final class AdapterFields {

    private AdapterFields() {}

    /**
     * Returns the fields for an adapter. It throws if the server lacks the adapter, or if this API cannot choose an
     * adapter on that server.
     */
    public static Map<String, Object> of(String adapter, ServerInfo server, Protocol api, RunAnnotations annotations) {
        Optional<KnownServer> engine = server.engine();
        boolean isCompletion = api.equals(Protocols.COMPLETIONS) || api.equals(Protocols.CHAT);
        String cannot = engine.map(known -> known.title).orElse("") + " cannot choose the adapter \"" + adapter + "\" ";
        String otherApi =
                cannot + "on the " + api.name() + " API, and would serve the base model; use completions or chat";
        return switch (engine.map(known -> known.adapterNaming).orElse(AdapterNaming.AS_MODEL)) {
            case AS_MODEL -> {
                checkListed(adapter, server, annotations);
                yield Map.of("model", adapter);
            }
            case AFTER_MODEL -> {
                if (api.equals(Protocols.RESPONSES) || api.equals(Protocols.RERANK)) {
                    throw new WorkloadException(otherApi);
                }
                String name = adapter.startsWith(server.model() + ":")
                        ? adapter.substring(server.model().length() + 1)
                        : adapter;
                requireListed(name, server);
                yield Map.of("model", server.model() + ":" + name);
            }
            case LORA_REQUEST -> {
                if (!isCompletion) {
                    throw new WorkloadException(otherApi);
                }
                // The server keeps an adapter's weights under this id, so the id must be the same in every run.
                int id = (int) (Seeds.derive(0, adapter) & Integer.MAX_VALUE);
                yield Map.of(
                        "lora_request",
                        Json.object()
                                .with("lora_name", adapter)
                                .with("lora_int_id", id)
                                .with("lora_path", adapter));
            }
            case NONE ->
                throw new WorkloadException(
                        cannot
                                + "by its name, and would serve the base model. Leave the adapters out, and put its own \"lora\" field in the extra body");
        };
    }

    private static void checkListed(String adapter, ServerInfo server, RunAnnotations annotations) {
        if (server.owner().equals("vllm")) {
            requireListed(adapter, server);
        } else if (!server.isSimulator() && server.listed().isEmpty()) {
            annotations.warn(
                    Finding.Kind.SETUP,
                    "The server's models were not read, so the adapter \"" + adapter
                            + "\" is sent as the model, as vLLM takes it. SGLang and TensorRT-LLM would then serve the base model.");
        } else if (!server.isSimulator() && !server.listed().contains(adapter)) {
            annotations.warn(
                    Finding.Kind.SETUP,
                    "The server does not list the adapter \"" + adapter
                            + "\". If it accepts any model's name, that adapter's figures are the base model's.");
        }
    }

    private static void requireListed(String adapter, ServerInfo server) {
        if (!server.listed().contains(adapter)) {
            throw new WorkloadException(
                    "The server, or one of its replicas, has no adapter \"" + adapter + "\"; it lists "
                            + Text.oneLine(String.join(", ", server.listed()), 300)
                            + ". Use the names under which its adapters were loaded (--lora-modules, or Workload.adapters)");
        }
    }
}
