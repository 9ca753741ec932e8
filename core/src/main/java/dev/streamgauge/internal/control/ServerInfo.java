package dev.streamgauge.internal.control;

import dev.streamgauge.internal.reading.SimulatorMark;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds what {@link Preflight} learned about a server, or about all of its replicas.
 *
 * @param modelRoot where the server says that the model came from
 * @param maxModelLen the context length; 0 if not known
 * @param vocabularySize 0 if not known
 * @param header the server's {@code Server} header
 * @param owner the model's {@code owned_by}, by which engines name themselves; empty if not known
 * @param listed every name in the server's list of models; empty if the list was not read
 */
public record ServerInfo(
        String model,
        @Nullable String modelRoot,
        int maxModelLen,
        int vocabularySize,
        @Nullable String header,
        String owner,
        List<String> listed) {

    static final String SGLANG_ROUTER_OWNER = "local";

    /** Describes a server of which nothing is known except the model name that the user gave. */
    public static ServerInfo named(String model) {
        return new ServerInfo(model, null, 0, 0, null, "", List.of());
    }

    /** Whether the server refuses a prompt of token ids, as sglang-router does. */
    public boolean takesOnlyText() {
        return owner.equals(SGLANG_ROUTER_OWNER);
    }

    public boolean isSimulator() {
        return SimulatorMark.isOn(header);
    }

    /** Returns the engine, if it is one that serves its model under any name. */
    Optional<KnownServer> engine() {
        return KnownServer.ownedBy(owner);
    }

    /** Returns the number of context tokens that some releases of this engine reserve. */
    public int reservedContextTokens() {
        return engine().map(known -> known.reservedContextTokens).orElse(0);
    }

    /**
     * Returns what is true of both this server and a replica: the shorter context, and the model names that both list.
     */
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
