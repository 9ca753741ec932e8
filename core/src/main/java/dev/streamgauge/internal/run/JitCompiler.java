package dev.streamgauge.internal.run;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/** Reads the state of the JVM's JIT compiler, for the JIT warm-up and for {@link ClientHealth}. */
final class JitCompiler {
    private JitCompiler() {}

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
