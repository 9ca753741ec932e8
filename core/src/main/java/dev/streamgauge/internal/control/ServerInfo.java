package dev.streamgauge.internal.control;

import dev.streamgauge.internal.reading.SimulatorMark;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the checks learned of a server, or of all the replicas of one.
 *
 * @param modelRoot where the server says that the model came from
 * @param maxModelLen 0 if not known
 * @param vocabularySize 0 if not known
 * @param header its {@code Server} header
 * @param owner the model's {@code owned_by}, by which engines name themselves; empty if not known
 * @param listed every name in its list of models; empty if that was not read
 */
public record ServerInfo(
        String model,
        @Nullable String modelRoot,
        int maxModelLen,
        int vocabularySize,
        @Nullable String header,
        String owner,
        List<String> listed) {

    /** For a server of which nothing is known but the name that the user gave its model. */
    public static ServerInfo named(String model) {
        return new ServerInfo(model, null, 0, 0, null, "", List.of());
    }

    public boolean isSimulator() {
        return SimulatorMark.isOn(header);
    }

    /** Empty unless it is an engine that serves its model under any name. */
    Optional<KnownServer> engine() {
        return KnownServer.ownedBy(owner);
    }

    /** The tokens of its context that some releases of its engine keep from requests. */
    public int spareContext() {
        return engine().map(known -> known.spareContext).orElse(0);
    }

    /** What holds of this server and a replica too: the shorter context, and the names that both list. */
    public ServerInfo sharedWith(ServerInfo replica) {
        int context = maxModelLen == 0 || replica.maxModelLen == 0
                ? Math.max(maxModelLen, replica.maxModelLen)
                : Math.min(maxModelLen, replica.maxModelLen);
        List<String> both = replica.listed.isEmpty()
                ? listed
                : listed.stream().filter(replica.listed::contains).toList();
        return new ServerInfo(model, modelRoot, context, vocabularySize, header, owner, both);
    }
}
