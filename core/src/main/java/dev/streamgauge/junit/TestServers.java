package dev.streamgauge.junit;

import dev.streamgauge.server.Launcher;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Holds the servers of all {@link ServerExtension}s in one run of JUnit, and knows which test classes are using each. A shared server
 * runs until the end, unless a later server needs its GPUs or its port. If a class that runs in parallel is using it, the later server waits.
 *
 * <p>JUnit closes this with its store, as a {@code CloseableResource} before 5.13 and as an {@link AutoCloseable} from then on.
 */
@SuppressWarnings("deprecation")
final class TestServers implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(TestServers.class);

    private final Map<Object, ServerSlot> slots = new LinkedHashMap<>();
    private final List<Use> uses = new ArrayList<>();

    /** A test class's use of a server. {@code thread} is the one on which the class began. */
    private record Use(ServerSlot slot, ExtensionContext testClass, Thread thread) {
        /** Waiting for a use of the same class, or of one further up this thread's stack, would never end. */
        boolean belongsTo(ExtensionContext otherClass) {
            return thread.equals(Thread.currentThread())
                    || Stream.iterate(
                                    otherClass,
                                    Objects::nonNull,
                                    context -> context.getParent().orElse(null))
                            .anyMatch(testClass::equals);
        }
    }

    static TestServers of(ExtensionContext context) {
        return context.getRoot()
                .getStore(NAMESPACE)
                .getOrComputeIfAbsent(TestServers.class, key -> new TestServers(), TestServers.class);
    }

    /** Returns the slot that has this key, and notes that the class uses it until {@link #release}. */
    synchronized ServerSlot acquire(Object key, Launcher launcher, ExtensionContext testClass, Thread classThread)
            throws InterruptedException {
        ServerSlot slot = slots.computeIfAbsent(key, unused -> new ServerSlot(launcher));
        if (uses.stream()
                .anyMatch(use -> use.slot().equals(slot) && use.testClass().equals(testClass))) {
            return slot;
        }
        while (mustWait(slot, testClass)) {
            wait();
        }
        uses.add(new Use(slot, testClass, classThread));
        for (ServerSlot other : slots.values()) {
            if (uses.stream().noneMatch(use -> use.slot().equals(other))) {
                other.conflictWith(slot)
                        .ifPresent(need -> other.stop()
                                .ifPresent(stopped -> System.out.println("# The shared server at " + stopped.endpoint()
                                        + " was stopped, because a server of " + testClass.getDisplayName() + " needs "
                                        + need + ".")));
            }
        }
        return slot;
    }

    /** A class that already holds GPUs or a port never waits, since another class may be waiting for those. */
    private boolean mustWait(ServerSlot wanted, ExtensionContext testClass) {
        return uses.stream()
                        .anyMatch(use -> !use.slot().equals(wanted)
                                && use.slot().conflictWith(wanted).isPresent())
                && uses.stream()
                        .noneMatch(use -> use.belongsTo(testClass)
                                && use.slot().conflictWith(use.slot()).isPresent());
    }

    /** Ends the class's use of the server that has this key, and stops that server unless it is shared. */
    synchronized void release(Object key, ExtensionContext testClass, boolean isShared) {
        ServerSlot slot = isShared ? slots.get(key) : slots.remove(key);
        try {
            if (slot != null && !isShared) {
                slot.stop();
            }
        } finally {
            uses.removeIf(use -> use.slot().equals(slot) && use.testClass().equals(testClass));
            notifyAll();
        }
    }

    @Override
    public synchronized void close() {
        slots.values().forEach(ServerSlot::stop);
    }
}
