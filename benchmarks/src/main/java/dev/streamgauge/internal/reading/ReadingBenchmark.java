package dev.streamgauge.internal.reading;

import dev.streamgauge.benchmarks.Streams;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of one event with no socket. It is in the client's package to reach the readers. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(ReadingBenchmark.EVENTS)
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class ReadingBenchmark {
    static final int EVENTS = 1024;

    private final List<ByteBuffer> alike = replies(i -> Streams.event(i, false));
    private final List<ByteBuffer> counted = replies(i -> Streams.event(i, true));
    private final ByteBuffer bare = Streams.buffer(IntStream.range(0, EVENTS)
            .mapToObj(i -> "data: " + Streams.event(i, false) + "\n\n")
            .collect(Collectors.joining()));
    private final List<ByteBuffer> varied = replies(Streams::eventWithLogProbabilities);
    private final ReplyReader reader = reader(true, false);
    private final ReplyReader keepingText = reader(true, true);
    private final ReplyReader jackson = reader(false, false);
    private final CountingSink sink = new CountingSink();
    private final SseFramer framer = new SseFramer(sink, new ReplyMemoryBudget());

    private int repliesRead;

    /** JMH prints these counts beside each time. They are taken after the warm-up, when the server's events have been learned. */
    @AuxCounters(AuxCounters.Type.EVENTS)
    @State(Scope.Thread)
    public static class Copying {
        public long events;
        public long bytesCopied;
    }

    private static ReplyReader reader(boolean learns, boolean keepDetails) {
        return new ReplyReader(
                new ReaderResources(Map.of("", Protocols.COMPLETIONS.dialect()), learns),
                new ReplyMemoryBudget(),
                new LoopSamples(),
                keepDetails);
    }

    /** Returns two replies whose ids differ. Each is one read, which holds its head and its closing events too. */
    private static List<ByteBuffer> replies(IntFunction<String> events) {
        String reply = IntStream.range(0, EVENTS)
                .mapToObj(i -> Streams.chunk(
                        i < EVENTS - 1
                                ? events.apply(i)
                                : events.apply(i).replace("\"finish_reason\":null", "\"finish_reason\":\"length\"")))
                .collect(Collectors.joining("", Streams.HEAD, Streams.END));
        return List.of(Streams.buffer(reply), Streams.buffer(reply.replace("cmpl-b", "cmpl-c")));
    }

    /** Finding events by scanning for their ends, with no template and no JSON. */
    @Benchmark
    public long sseFraming() throws Exception {
        framer.read(bare, 0, bare.capacity());
        return sink.bytesSeen;
    }

    /** A whole reply whose events differ only in their text. */
    @Benchmark
    public int templatePath(Copying copying) throws Exception {
        return read(copying, reader, alike);
    }

    @Benchmark
    public int templateWithRunningUsage(Copying copying) throws Exception {
        return read(copying, reader, counted);
    }

    @Benchmark
    public int templateWithLogProbabilities(Copying copying) throws Exception {
        return read(copying, reader, varied);
    }

    @Benchmark
    public int templateKeepingText(Copying copying) throws Exception {
        return read(copying, keepingText, alike);
    }

    /** A whole reply in which Jackson must read every event. */
    @Benchmark
    public int jacksonPath(Copying copying) throws Exception {
        return read(copying, jackson, counted);
    }

    private int read(Copying copying, ReplyReader reader, List<ByteBuffer> replies) throws BadReply {
        ByteBuffer reply = replies.get(repliesRead++ & 1);
        long copiedBefore = reader.copiedBytes();
        reader.start(new RequestRow(), null);
        if (!reader.read(reply, 0, reply.capacity(), 1) || reader.tokenEvents() != EVENTS) {
            throw new IllegalStateException("read " + reader.tokenEvents() + " events of " + EVENTS);
        }
        copying.events += EVENTS;
        copying.bytesCopied += reader.copiedBytes() - copiedBefore;
        return reader.tokenEvents();
    }

    private static final class CountingSink implements SseFramer.Sink {
        @Override
        public void garbage(String line) {
            throw new IllegalStateException(line);
        }

        long bytesSeen;

        @Override
        public int matchTemplate(ByteBuffer bytes, int from, int to) {
            return -1;
        }

        @Override
        public void data(ByteBuffer bytes, int from, int to, int eventFrom, int eventTo) {
            bytesSeen += to - from;
        }

        @Override
        public void error(String data) {
            throw new IllegalStateException(data);
        }
    }
}
