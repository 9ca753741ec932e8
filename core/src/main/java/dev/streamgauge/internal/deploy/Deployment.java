package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.GPU_COUNT;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.result.Finding;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a launcher has started, as typed facts. The words that a result records are made from these last.
 *
 * @param addresses where it takes requests; none until it is ready, or if it is a program that runs to its end
 * @param version null if the engine does not say
 * @param place what its place found, such as an image's id or the packages that are installed
 */
public record Deployment(
        LaunchSpec spec,
        Command command,
        List<EndpointSpec> addresses,
        @Nullable String version,
        Map<String, String> place,
        ServerGpus gpus,
        Path log,
        Secrets secrets) {

    /** The count by which throughput is divided for its figure for each GPU. */
    public static final String GPUS_KEY = "server.gpus";

    /** With no platform, one GPU is only the engine's default, and it may be running on a CPU. */
    private static Optional<String> gpusToRecord(LaunchSpec spec, int gpus) {
        boolean isOnGpus = spec.platform() != null || spec.find(GPU_COUNT).isPresent();
        return gpus > (isOnGpus ? 0 : 1) ? Optional.of(Integer.toString(gpus)) : Optional.empty();
    }

    Deployment at(EndpointSpec address) {
        return new Deployment(spec, command, List.of(address), version, place, gpus, log, secrets);
    }

    public List<Finding> findings() {
        return Copies.joined(command.findings(), gpus.findings());
    }

    /** Without secrets. */
    public Map<String, String> metadata() {
        Map<String, String> metadata = new LinkedHashMap<>(Map.of("server.engine", spec.engineName()));
        metadata.putAll(place);
        if (version != null) {
            metadata.put("server.version", version);
        }
        metadata.putAll(LaunchRecord.of(command).metadata());
        gpusToRecord(spec, command.gpus()).ifPresent(count -> metadata.put(GPUS_KEY, count));
        metadata.put("server.log", log.toString());
        metadata.putAll(gpus.metadata());
        metadata.replaceAll((key, value) -> secrets.scrub(value));
        return metadata;
    }
}
