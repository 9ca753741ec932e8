package dev.streamgauge.internal.simulator;

import static dev.streamgauge.internal.plan.SimulatorSettings.STREAM_INTERVAL;
import static dev.streamgauge.internal.plan.SimulatorSettings.WITHOUT_USAGE;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends the simulator's reply to one request. It writes tokens as the engine generates them and the socket accepts
 * them, and injects any fault.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class Generation implements Sequence {
    private static final int BATCH_BYTES = 60_000;
    private static final int TYPICAL_EVENT_BYTES = 256;

    private final Channel channel;
    private final ParsedRequest request;
    private final ReplyFormat format;
    private final FaultSpec.@Nullable Kind fault;
    private final int streamInterval;

    private final int tokensToSend;
    private final Consumer<Generation> onEnd;
    private final long arrivedNanos;
    private long scheduledNanos;
    private long prefilledNanos;
    private long firstTokenNanos;
    private boolean isScheduled;
    private int generated;
    private int sent;
    private boolean begun;
    private boolean ended;
    private boolean writing;

    Generation(
            Channel channel,
            ParsedRequest request,
            long number,
            long arrivedNanos,
            FaultSpec.@Nullable Kind fault,
            SimulatorSpec settings,
            Consumer<Generation> onEnd) {
        this.channel = channel;
        this.request = request;
        this.format = new ReplyFormat(request, number, !settings.get(WITHOUT_USAGE) && request.wantsUsage());
        this.arrivedNanos = arrivedNanos;
        this.fault = fault;
        this.streamInterval = settings.get(STREAM_INTERVAL);

        this.tokensToSend = fault == null ? request.outputTokens() : Math.max(1, request.outputTokens() / 2);
        this.onEnd = onEnd;
    }

    /** Like vLLM, it sends a stream's headers before the first token. */
    void start() {
        if (request.streaming()) {
            ByteBuf out = channel.alloc().directBuffer(TYPICAL_EVENT_BYTES);
            HttpWriter.startStream(out, format.script.contentType());
            channel.writeAndFlush(out, channel.voidPromise());
        }
    }

    @Override
    public int promptTokens() {
        return request.promptTokens() - Math.max(0, request.cachedTokens());
    }

    @Override
    public long contextTokens() {
        return request.contextTokens();
    }

    @Override
    public boolean isFinished() {
        return (begun && generated == tokensToSend) || !channel.isActive();
    }

    @Override
    public void scheduled() {
        if (!isScheduled) {
            isScheduled = true;
            scheduledNanos = System.nanoTime();
        }
    }

    @Override
    public void generate(int tokens) {
        if (!begun) {
            prefilledNanos = System.nanoTime();
        }
        begun = true;
        generated += Math.min(tokens, tokensToSend - generated);
        write();
    }

    /** Writes one batch. The rest is scheduled for later, so that one flooding stream does not hold up the others. */
    void write() {
        if (writing || ended || !begun || !channel.isWritable() || (nextEventEnd() < 0 && generated < tokensToSend)) {
            return;
        }
        writing = true;
        ByteBuf out = channel.alloc()
                .directBuffer((int) Math.min(2L * BATCH_BYTES, (generated - sent + 1L) * TYPICAL_EVENT_BYTES));
        if (sent == 0) {
            firstTokenNanos = System.nanoTime();
            if (request.streaming()) {
                format.script.opening().forEach(event -> HttpWriter.event(out, event));
            }
        }
        for (int end = nextEventEnd(); end >= 0 && out.readableBytes() < BATCH_BYTES; end = nextEventEnd()) {
            if (streamInterval == 1
                    && format.hasCycle()
                    && sent % ReplyFormat.CYCLE == 0
                    && generated - sent > ReplyFormat.CYCLE) {
                format.writeCycle(out);
                sent += ReplyFormat.CYCLE;
            } else {
                format.writeTokens(out, sent, end, fault == null && end == tokensToSend);
                sent = end;
            }
        }
        ended = generated == tokensToSend && nextEventEnd() < 0;
        if (ended) {
            end(out);
        } else {
            channel.writeAndFlush(out, channel.voidPromise());
        }
        writing = false;
        if (nextEventEnd() >= 0 && channel.isWritable()) {
            channel.eventLoop().schedule(this::write, 0, TimeUnit.NANOSECONDS);
        }
    }

    /** The token count at the end of the next event, or -1 if that event is not ready. */
    private int nextEventEnd() {
        int end = (int) Math.min(tokensToSend, sent == 0 ? 1 : (long) sent + streamInterval);
        return request.streaming() && sent < end && end <= generated ? end : -1;
    }

    private void end(ByteBuf out) {
        if (fault == FaultSpec.Kind.DISCONNECT || (fault == FaultSpec.Kind.TRUNCATED && !request.streaming())) {
            // With no bytes at all, a client could not tell this from an idle connection closing, and would send again.
            if (!request.streaming()) {
                HttpWriter.startStream(out, format.script.contentType());
            }
            channel.writeAndFlush(out).addListener(ChannelFutureListener.CLOSE);
            return;
        }
        if (fault != FaultSpec.Kind.STALL) {
            if (request.streaming()) {
                endStream(out);
            } else {
                endWhole(out);
            }
            onEnd.accept(this);
        }
        channel.writeAndFlush(out, channel.voidPromise());
    }

    private void endStream(ByteBuf out) {
        if (fault == null) {
            format.closing().forEach(event -> HttpWriter.event(out, event));
        } else if (fault != FaultSpec.Kind.TRUNCATED) {
            HttpWriter.event(out, format.script.event(faultyJson()));
            format.script.afterError().forEach(event -> HttpWriter.event(out, event));
        }
        HttpWriter.endStream(out);
    }

    private void endWhole(ByteBuf out) {
        HttpWriter.whole(out, 200, fault == null ? format.whole() : faultyJson());
    }

    private String faultyJson() {
        return fault == FaultSpec.Kind.ERROR_EVENT
                ? ReplyFormat.error(500, "The simulated engine died")
                : "{\"choices\":[{\"text\":\"cut";
    }

    /** Returns the time from reading the whole request to writing the first token. */
    long ttftNanos() {
        return firstTokenNanos - arrivedNanos;
    }

    long queueNanos() {
        return scheduledNanos - arrivedNanos;
    }

    long prefillNanos() {
        return prefilledNanos - scheduledNanos;
    }

    /** Returns the time since the first token was generated, which is that of decoding if the reply has just ended. */
    long decodeNanos() {
        return System.nanoTime() - prefilledNanos;
    }
}
