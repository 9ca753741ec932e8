package dev.streamgauge.toolkit.doctor.internal;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.HubCache;
import dev.streamgauge.internal.dataset.HubClient;
import dev.streamgauge.internal.deploy.ContainerLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.LlamaCppEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Checks for {@link Doctor} that a server could load its model, from disk or from the Hugging Face Hub, and that a
 * download would fit on the disk. It fetches at most two small files from the Hub.
 */
record ModelCheck(LaunchSpec launch, HubCache hub) {
    private static final String CONFIG = "config.json";

    Check run() {
        String model = launch.model();
        if (Files.exists(Path.of(model))) {
            return Files.isReadable(Path.of(model))
                    ? Check.ok("model", model + " is on this machine")
                    : Check.error("model", model + " cannot be read", "change its permissions");
        }
        if (model.contains("://") || launch.engine().equals(LlamaCppEngine.FROM_HUB)) {
            return Check.ok("model", model + " is left to the engine to fetch, and was not checked");
        }
        if (!HubCache.isModelName(model) || !launch.engine().traits().readsHubModels()) {
            return Check.error(
                            "model", model + " does not exist", "mend the path, or give another with --model NAME=PATH")
                    .asWarningIf(launch.location() instanceof ContainerLocation);
        }
        try {
            return onHub(model, launch.flags().value("--revision").orElse("main"));
        } catch (IOException | IllegalArgumentException e) {
            boolean mayBeTemporary = e instanceof HubClient.Refused refused && !refused.isFinal;
            String fix = e instanceof HubClient.Refused
                    ? "check its name and HF_TOKEN, or give a local copy with --model NAME=PATH"
                    : "check the network, HTTPS_PROXY and HF_ENDPOINT, or give a local copy with --model NAME=PATH";
            return Check.error("model", model + " is not in the cache, and " + Text.reason(e), fix)
                    .asWarningIf(mayBeTemporary);
        }
    }

    private Check onHub(String model, String revision) throws IOException {
        if (hub.find(model, revision, CONFIG)
                .filter(ModelCheck::hasWeightsBeside)
                .isPresent()) {
            return Check.ok("model", model + " is in " + hub.models());
        }
        if (hub.isOffline()) {
            return Check.error(
                    "model",
                    model + " is not in the cache, and HF_HUB_OFFLINE is set",
                    "download it first, or unset that");
        }
        new HubClient(hub).fetch(model, revision, CONFIG);
        long size = sizeOf(model, revision);
        long free = MachineChecks.freeBytes(hub.models());
        return size > free
                ? Check.error(
                        "model",
                        model + " is " + MachineChecks.size(size) + ", and " + hub.models() + " has "
                                + MachineChecks.size(free) + " free",
                        "free some space, or point HF_HOME at a larger disk")
                : Check.ok("model", model + " can be downloaded, which the first start does");
    }

    private static boolean hasWeightsBeside(Path config) {
        String[] files = config.resolveSibling(".").toFile().list();
        return files != null && Stream.of(files).anyMatch(name -> name.matches(".*\\.(safetensors|bin|pt|gguf)"));
    }

    /** Returns the size of the weights in bytes, or 0 for a single-file model, which has no index and is small. */
    private long sizeOf(String model, String revision) {
        try {
            Object index = Json.parse(new HubClient(hub).fetch(model, revision, "model.safetensors.index.json"));
            return Json.at(index, "metadata", "total_size") instanceof Number bytes ? bytes.longValue() : 0;
        } catch (IOException noIndex) {
            return 0;
        }
    }
}
