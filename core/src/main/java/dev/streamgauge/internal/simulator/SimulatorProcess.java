package dev.streamgauge.internal.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Text;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the two simulators that {@link Calibrator} measures, in a second JVM. That JVM ends when this one closes its
 * standard input or dies.
 */
final class SimulatorProcess implements AutoCloseable {
    static final Duration BETWEEN_TOKENS = Duration.ofMillis(10);

    private static final Duration TTFT = Duration.ofMillis(50);
    private static final String READY = "simulators at ";
    private static final long START_SECONDS = 120;

    private final Process process;
    private final List<String> urls;

    private SimulatorProcess(Process process, List<String> urls) {
        this.process = process;
        this.urls = urls;
    }

    public static void main(String[] args) throws IOException {
        Simulator paced = Simulator.create().fixedTiming(TTFT, BETWEEN_TOKENS);
        try (RunningServer timed = paced.start();
                RunningServer flooding =
                        paced.fixedTiming(Duration.ofMillis(1), Duration.ZERO).start()) {
            System.out.println(READY + timed.endpoint() + " " + flooding.endpoint());
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }

    static SimulatorProcess start() {
        // C1 alone is steady within a second, where C2 would still be compiling during the timed run.
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder command =
                new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-Xmx512m", SimulatorProcess.class.getName());
        command.environment().put("CLASSPATH", classPath());
        try {
            Process process = command.redirectErrorStream(true).start();
            CompletableFuture<?> timer = CompletableFuture.runAsync(
                    process::destroyForcibly, CompletableFuture.delayedExecutor(START_SECONDS, TimeUnit.SECONDS));
            StringBuilder output = new StringBuilder();
            BufferedReader lines = process.inputReader();
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith(READY)) {
                    timer.cancel(false);
                    return new SimulatorProcess(
                            process, List.of(line.substring(READY.length()).split(" ", -1)));
                }
                output.append(line).append(' ');
            }
            throw new LaunchException(
                    "The second JVM did not start its simulator: " + Text.oneLine(output.toString(), 600));
        } catch (IOException e) {
            throw new LaunchException("Cannot start a second JVM: " + Text.reason(e), e);
        }
    }

    /** Build tools often load a program through a class loader of their own. */
    private static String classPath() {
        Stream<String> loaded = Stream.iterate(
                        SimulatorProcess.class.getClassLoader(), Objects::nonNull, ClassLoader::getParent)
                .flatMap(loader ->
                        loader instanceof URLClassLoader listed ? Arrays.stream(listed.getURLs()) : Stream.empty())
                .filter(url -> url.getProtocol().equals("file"))
                .map(url -> URLDecoder.decode(url.getPath().replace("+", "%2B"), UTF_8));
        Stream<String> given =
                Stream.of("java.class.path", "jdk.module.path").map(name -> System.getProperty(name, ""));
        return Stream.concat(loaded, given)
                .filter(path -> !path.isEmpty())
                .collect(Collectors.joining(File.pathSeparator));
    }

    Endpoint timed() {
        return Endpoint.of(urls.get(0));
    }

    Endpoint flooding() {
        return Endpoint.of(urls.get(1));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
