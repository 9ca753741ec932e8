package dev.streamgauge.junit;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Workload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.opentest4j.TestAbortedException;

/**
 * Owns a server for a test class. Register it in a static field. Tests may run in parallel, and then take turns to measure.
 *
 * <pre>{@code
 * @RegisterExtension static ServerExtension server = ServerExtension.of(vllm);
 * }</pre>
 *
 * <p>Tests may also take the {@link RunningServer} as a parameter. One that has died is replaced before the next test.
 * If this machine lacks the engine or the GPUs, the tests fail if the variable {@code CI} is set, and are otherwise skipped with the
 * reason. The JUnit configuration parameter or system property {@code streamgauge.failOnSkip} overrides that.
 */
public final class ServerExtension
        implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback, ParameterResolver {

    private final Launcher launcher;
    private final boolean shared;

    /** The classes and tests that are under way with this extension, in the order in which they began. */
    private final List<Running> running = new CopyOnWriteArrayList<>();

    private record Running(ExtensionContext context, Thread thread) {}

    private ServerExtension(Launcher launcher, boolean shared) {
        this.launcher = Checks.notNull("launcher", launcher);
        this.shared = shared;
    }

    /** Starts a server for the first test of the class, and stops it after the last. */
    public static ServerExtension of(Launcher launcher) {
        return new ServerExtension(launcher, false);
    }

    /**
     * Leaves the server running for every later class whose launcher has an equal plan. It is stopped after the last test, or when
     * no test is using it and another server needs its GPUs or its port.
     */
    public static ServerExtension shared(Launcher launcher) {
        return new ServerExtension(launcher, true);
    }

    /** Measures a new iteration, prints its table, and publishes it as report entries and a result file. */
    public RunResult run(Workload workload) {
        RunningServer server = server();
        return publish(Measurements.inTurn(() -> server.run(workload)));
    }

    /** Like {@link #run(Workload)}, but the load goes to another endpoint, such as your own service in front of this server. */
    public RunResult run(Endpoint endpoint, Workload workload) {
        return run(LoadTest.of(endpoint, workload));
    }

    /** Like {@link #run(Workload)}, for a load test with settings of its own. */
    public RunResult run(LoadTest test) {
        return publish(Measurements.inTurn(Checks.notNull("test", test)::run));
    }

    /** Publishes a result that you measured yourself, and returns it. */
    public RunResult publish(RunResult result) {
        ExtensionContext context = context();
        Map<String, String> entries = new LinkedHashMap<>();
        Summaries.figures(result.scores())
                .forEach((metric, value) -> entries.put(metric.name(), Text.decimals(value, 3) + " " + metric.unit()));
        entries.put("findings", result.findings().toString());
        context.publishReportEntry(entries);
        ReportFiles.publish(context, result);
        // Surefire's and Gradle's reports keep what a test prints, and drop its entries.
        System.out.println(result);
        return result;
    }

    /** The running server, started now if need be. A missing engine or GPU skips the test, as for the class. */
    public RunningServer server() {
        return serverFor(context());
    }

    private RunningServer serverFor(ExtensionContext context) {
        Running owner = ownerOf(context);
        try {
            return TestServers.of(context)
                    .acquire(keyIn(owner.context()), launcher, owner.context(), context)
                    .server();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new LaunchException(
                    "The test was interrupted while it waited for another class to finish with its GPUs or its port",
                    e);
        } catch (LaunchException e) {
            if (e.isMissingRequirement()
                    && !SkipPolicy.failsOnMissingRequirement(
                            context.getConfigurationParameter(SkipPolicy.PROPERTY), System.getenv())) {
                throw new TestAbortedException(e.getMessage(), e);
            }
            throw e;
        }
    }

    /** A base class's extension may serve several classes at once, and each of them then has a server of its own. */
    private Object keyIn(ExtensionContext testClass) {
        return shared
                ? Launchers.planOf(launcher).<Object>map(plan -> plan).orElse(launcher)
                : List.of(this, testClass);
    }

    /** Returns the test or class that is calling. A thread that a test has started belongs to the test that began last. */
    private ExtensionContext context() {
        List<Running> all = List.copyOf(running);
        List<Running> onThisThread = all.stream()
                .filter(each -> each.thread().equals(Thread.currentThread()))
                .toList();
        List<Running> candidates = onThisThread.isEmpty() ? all : onThisThread;
        if (candidates.isEmpty()) {
            throw notRegistered();
        }
        ExtensionContext latest = candidates.get(candidates.size() - 1).context();
        // With several tests under way, a result must not be published under the wrong one.
        boolean isAmbiguous = onThisThread.isEmpty()
                && all.stream()
                                .filter(each -> each.context().getTestMethod().isPresent())
                                .count()
                        > 1;
        return isAmbiguous ? ownerOf(latest).context() : latest;
    }

    /** Returns the outermost class around this context that has the extension, since a nested class uses its parent's server. */
    private Running ownerOf(ExtensionContext context) {
        List<ExtensionContext> ancestors = Stream.iterate(
                        context, Objects::nonNull, each -> each.getParent().orElse(null))
                .toList();
        return running.stream()
                .filter(each -> each.context().getTestMethod().isEmpty() && ancestors.contains(each.context()))
                .findFirst()
                .orElseThrow(ServerExtension::notRegistered);
    }

    private static ExtensionConfigurationException notRegistered() {
        return new ExtensionConfigurationException(
                "A ServerExtension must be in a static field with @RegisterExtension");
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        running.add(new Running(context, Thread.currentThread()));
    }

    /** Starts the server here, and not in {@link #beforeAll}, so that each test is reported as skipped if the server cannot run. */
    @Override
    public void beforeEach(ExtensionContext context) {
        running.add(new Running(context, Thread.currentThread()));
        serverFor(context);
        TestServers.of(context).end(ownerOf(context).context());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        running.removeIf(each -> each.context().equals(context));
        TestServers servers = TestServers.of(context);
        servers.end(context);
        // A thread that the test started may have asked for the server in the name of the class.
        servers.end(ownerOf(context).context());
    }

    @Override
    public void afterAll(ExtensionContext context) {
        running.removeIf(each -> each.context().equals(context));
        TestServers.of(context).release(keyIn(context), context, shared);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == RunningServer.class;
    }

    @Override
    public RunningServer resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return serverFor(context);
    }
}
