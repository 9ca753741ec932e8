package dev.streamgauge.junit;

import dev.streamgauge.server.Launcher;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Holds the servers of all {@link ServerExtension}s in one run of JUnit, and knows which test classes are using each. A shared server
 * runs until the end, unless a later server needs its GPUs or its port. If a class that runs in parallel is using it, the later server waits.
 *
 * <p>The end of a class cannot always be waited for, because JUnit's pool may run a test of another class on the very thread that is to
 * end it. So a class that runs no test for a while gives up its server, which is started again if the class has more tests.
 *
 * <p>JUnit closes this with its store, as a {@code CloseableResource} before 5.13 and as an {@link AutoCloseable} from then on.
 */
@SuppressWarnings("deprecation")
final class TestServers implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(TestServers.class);

    /** This is far longer than the pause between two tests of a class, and far shorter than the start of an engine. */
    private static final long IDLE_MILLIS = 1000;

    private final Map<Object, ServerSlot> slots = new LinkedHashMap<>();
    private final Set<Use> uses = new HashSet<>();

    /** The tests, and the classes in a {@code @BeforeAll} or {@code @AfterAll} method, that have asked for a server and not ended. */
    private final Map<ExtensionContext, Thread> callers = new HashMap<>();

    private final Set<Thread> waiting = new HashSet<>();
    private long callersEnded;

    /** A test class's use of a server. */
    private record Use(ServerSlot slot, ExtensionContext testClass) {
        boolean includes(ExtensionContext context) {
            return Stream.iterate(
                            context, Objects::nonNull, each -> each.getParent().orElse(null))
                    .anyMatch(testClass::equals);
        }
    }

    static TestServers of(ExtensionContext context) {
        return context.getRoot()
                .getStore(NAMESPACE)
                .getOrComputeIfAbsent(TestServers.class, key -> new TestServers(), TestServers.class);
    }

    /**
     * Returns the slot that has this key, and notes that the class uses it until {@link #release}. The server is not stopped for
     * another class until {@link #end} is called for {@code caller}, which is the class itself or one of its tests.
     */
    synchronized ServerSlot acquire(Object key, Launcher launcher, ExtensionContext testClass, ExtensionContext caller)
            throws InterruptedException {
        ServerSlot slot = slots.computeIfAbsent(key, unused -> new ServerSlot(launcher));
        callers.putIfAbsent(caller, Thread.currentThread());
        awaitTurn(slot, caller);
        uses.add(new Use(slot, testClass));
        for (ServerSlot other : slots.values()) {
            if (uses.stream().noneMatch(use -> use.slot().equals(other))) {
                other.conflictWith(slot)
                        .ifPresent(need -> other.stop()
                                .ifPresent(stopped -> System.out.println("# The server at " + stopped.endpoint()
                                        + " was stopped, because a server of " + testClass.getDisplayName() + " needs "
                                        + need + ".")));
            }
        }
        return slot;
    }

    private void awaitTurn(ServerSlot wanted, ExtensionContext caller) throws InterruptedException {
        waiting.add(Thread.currentThread());
        try {
            while (!conflicts(wanted, caller).isEmpty()) {
                long endedBefore = callersEnded;
                wait(IDLE_MILLIS);
                List<Use> conflicts = conflicts(wanted, caller);
                if (callersEnded == endedBefore && conflicts.stream().noneMatch(this::isBusy)) {
                    conflicts.forEach(uses::remove);
                }
            }
        } finally {
            waiting.remove(Thread.currentThread());
        }
    }

    /** Returns the uses by other classes of servers that cannot run beside the wanted one. */
    private List<Use> conflicts(ServerSlot wanted, ExtensionContext caller) {
        return uses.stream()
                .filter(use -> !use.slot().equals(wanted)
                        && !use.includes(caller)
                        && use.slot().conflictWith(wanted).isPresent())
                .toList();
    }

    /** A test that is itself waiting for a server does not count, or two classes could wait for each other. */
    private boolean isBusy(Use use) {
        List<Thread> threads = callers.entrySet().stream()
                .filter(caller -> use.includes(caller.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        if (threads.contains(Thread.currentThread())) {
            throw new ExtensionConfigurationException(
                    "JUnit began this test inside a running test of "
                            + use.testClass().getDisplayName()
                            + ", whose server has the GPUs or the port that this one needs. Give both classes the same @ResourceLock.");
        }
        return !waiting.containsAll(threads);
    }

    /** Notes that a test has ended, or that a class is no longer in a {@code @BeforeAll} or {@code @AfterAll} method. */
    synchronized void end(ExtensionContext caller) {
        if (callers.remove(caller) != null) {
            callersEnded++;
        }
    }

    /** Ends the class's use of the server that has this key, and stops that server unless it is shared. */
    synchronized void release(Object key, ExtensionContext testClass, boolean isShared) {
        ServerSlot slot = isShared ? slots.get(key) : slots.remove(key);
        try {
            if (slot != null && !isShared) {
                slot.stop();
            }
        } finally {
            callers.remove(testClass);
            callersEnded++;
            uses.removeIf(use -> use.slot().equals(slot) && use.testClass().equals(testClass));
            notifyAll();
        }
    }

    @Override
    public synchronized void close() {
        slots.values().forEach(ServerSlot::stop);
    }
}
