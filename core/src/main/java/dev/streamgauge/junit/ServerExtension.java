package dev.streamgauge.junit;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Workload;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.opentest4j.TestAbortedException;

/**
 * Owns a server for a test class. Register it in a static field, and run the class's tests one at a time.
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
        implements BeforeAllCallback, BeforeEachCallback, AfterAllCallback, ParameterResolver {
    private static final ExtensionContext.Namespace NAMESPACE =
            ExtensionContext.Namespace.create(ServerExtension.class);

    private final Launcher launcher;
    private final boolean shared;
    private volatile @Nullable ExtensionContext owner;
    private volatile @Nullable ExtensionContext current;

    private ServerExtension(Launcher launcher, boolean shared) {
        this.launcher = requireNonNull(launcher, "launcher");
        this.shared = shared;
    }

    /** Starts a server for the first test of the class, and stops it after the last. */
    public static ServerExtension of(Launcher launcher) {
        return new ServerExtension(launcher, false);
    }

    /** Leaves the server running for the next class, which uses it if its launcher's plan is equal, and otherwise stops it. */
    public static ServerExtension shared(Launcher launcher) {
        return new ServerExtension(launcher, true);
    }

    /** Measures a new iteration, prints its table, and publishes it as report entries and a result file. */
    public RunResult run(Workload workload) {
        return publish(server().run(workload));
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
        ExtensionContext context = context();
        try {
            return slot(context).serverFor(launcher, shared ? sharedKey() : this);
        } catch (LaunchException e) {
            if (e.isMissingRequirement()
                    && !SkipPolicy.failsOnMissingRequirement(
                            context.getConfigurationParameter(SkipPolicy.PROPERTY), System.getenv())) {
                throw new TestAbortedException(e.getMessage(), e);
            }
            throw e;
        }
    }

    private Object sharedKey() {
        return Launchers.planOf(launcher).<Object>map(plan -> plan).orElse(launcher);
    }

    private ExtensionContext context() {
        ExtensionContext context = current;
        if (context == null || owner == null) {
            throw new ExtensionConfigurationException(
                    "A ServerExtension must be in a static field with @RegisterExtension");
        }
        return context;
    }

    /** A class's own servers are stopped with it. A shared one is stopped before any other starts, since it holds the GPUs. */
    private ServerSlot slot(ExtensionContext context) {
        ServerSlot common = context.getRoot()
                .getStore(NAMESPACE)
                .getOrComputeIfAbsent("shared", key -> new ServerSlot(), ServerSlot.class);
        if (shared) {
            return common;
        }
        return requireNonNull(owner)
                .getStore(NAMESPACE)
                .getOrComputeIfAbsent(
                        this,
                        key -> {
                            common.close();
                            return new ServerSlot();
                        },
                        ServerSlot.class);
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        // A nested class calls this again, and uses its parent's server.
        if (owner == null) {
            owner = context;
        }
        current = context;
    }

    /** Starts the server here, and not in {@link #beforeAll}, so that each test is reported as skipped if the server cannot run. */
    @Override
    public void beforeEach(ExtensionContext context) {
        current = context;
        server();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (context.equals(owner)) {
            owner = null;
            current = null;
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == RunningServer.class;
    }

    @Override
    public RunningServer resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return server();
    }
}
