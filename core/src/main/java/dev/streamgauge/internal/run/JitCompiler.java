package dev.streamgauge.internal.run;

import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.ObjectName;

/** Reads the state of the JVM's JIT compiler, and can keep its slow tier away from Streamgauge's own classes, for the JIT warm-up and for {@link ClientHealth}. */
final class JitCompiler {
    private static final String DIRECTIVE = "[{match: \"dev/streamgauge/internal/*.*\", c2: {Exclude: true}}]";

    private static boolean hasDirective;

    private JitCompiler() {}

    /**
     * Has C1 alone compile the client's own classes from now on, which takes a fraction of C2's time and gives code that is nearly as
     * fast. The host's classes and its Netty are compiled as before. A JVM that has no such directives is left as it is.
     */
    static synchronized void keepC2OffTheClient() {
        if (hasDirective) {
            return;
        }
        hasDirective = true;
        try {
            Path file = Files.writeString(Files.createTempFile("streamgauge-", ".json"), DIRECTIVE);
            try {
                ManagementFactory.getPlatformMBeanServer()
                        .invoke(
                                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                                "compilerDirectivesAdd",
                                new Object[] {new String[] {"\"" + file + "\""}},
                                new String[] {String[].class.getName()});
            } finally {
                Files.delete(file);
            }
        } catch (IOException | JMException | JMRuntimeException e) {
            System.getLogger(JitCompiler.class.getName())
                    .log(System.Logger.Level.DEBUG, "No compiler directive was added", e);
        }
    }

    /** Returns the total compilation time, including any wait for a core, or 0 if the JVM does not report it. */
    static long nanosSoFar() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return compiler != null && compiler.isCompilationTimeMonitoringSupported()
                ? TimeUnit.MILLISECONDS.toNanos(compiler.getTotalCompilationTime())
                : 0;
    }

    /** Returns whether the JVM goes on from C1 to C2, as it does unless a flag stops it. */
    static boolean isOptimizing() {
        return !System.getProperty("java.vm.info", "").matches(".*(emulated-client|interpreted).*")
                && ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                        .filter(flag -> flag.startsWith("-XX:TieredStopAtLevel="))
                        .reduce((earlier, later) -> later)
                        .map(flag -> flag.endsWith("=4"))
                        .orElse(true);
    }
}
